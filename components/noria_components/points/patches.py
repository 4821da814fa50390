"""Cuts points into small patches. A model keeps their means, and so never a row of its own."""

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import Matrix

LEAST_PATCH = 5


def patches(points: Matrix, least: int = LEAST_PATCH) -> list[NDArray[np.intp]]:
    """The places of each patch's points: `least` or more, if there are as many."""
    done, waiting = [], [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * least or not (variances := points[rows].var(axis=0)).any():
            done.append(rows)
            continue
        along = points[rows, variances.argmax()]
        # The mean, unlike the median, falls into a gap where there is one.
        cut = min(max(int((along < along.mean()).sum()), least), len(rows) - least)
        ordered = rows[along.argsort(kind="stable")]
        waiting += [ordered[:cut], ordered[cut:]]
    return done


def patch_centres(points: Matrix, least: int) -> Matrix:
    return np.array([points[rows].mean(axis=0) for rows in patches(points, least)])

"""A mask's mark, to and from an array of pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def runs_of(pixels: NDArray[np.bool_]) -> tuple[int, ...]:
    flat = pixels.ravel()
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    return (pixels.shape[1], pixels.shape[0], *np.diff(changes, prepend=0, append=flat.size).tolist())


def pixels_of(points: Sequence[float]) -> NDArray[np.bool_]:
    width, height, *runs = map(int, points)
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)

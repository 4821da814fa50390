"""How well clusters stand apart, by a measure that favours neither round ones nor long ones."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

from noria_components.points.patches import LEAST_PATCH
from noria_components.runtime.manifest import Matrix

METRIC = "separation"
MOST_ROWS = 1500
# One cluster for nearly all rows and another for a few strays is well separated, and of no use.
_OUTSIDE_THE_LARGEST = 0.2


class Judge:
    """The mean of two silhouettes: by straight distance, and by the widest gap on the best path of rows."""

    def __init__(self, points: Matrix) -> None:
        straight = squareform(pdist(points))
        # A few stray rows in a gap make no bridge: a step is as long as the sparser end is lonely.
        lonely = np.sort(straight, axis=1)[:, min(LEAST_PATCH, len(points) - 1)]
        steps = np.maximum(straight, np.maximum.outer(lonely, lonely))
        self._distances = straight, squareform(cophenet(linkage(squareform(steps, checks=False), "single")))

    def __call__(
        self, clusters: NDArray[np.intp], scored: slice | NDArray[np.intp] = slice(None)
    ) -> dict[str, float]:
        """Noise is -1, and its rows score 0. The rows that are not `scored` only keep the others company."""
        sizes = np.bincount(clusters[clusters >= 0])
        straight = by_path = balance = 0.0
        if np.count_nonzero(sizes) > 1:
            straight, by_path = (_silhouettes(one, clusters)[scored].mean() for one in self._distances)
            balance = min(1.0, (1 - sizes.max() / sizes.sum()) / _OUTSIDE_THE_LARGEST)
        return {
            METRIC: float(balance * (straight + by_path) / 2),
            "silhouette": float(straight),
            "noise_share": float((clusters[scored] < 0).mean()),
        }


def _silhouettes(distances: Matrix, clusters: NDArray[np.intp]) -> Matrix:
    member = clusters[:, None] == np.unique(clusters[clusters >= 0])
    totals, sizes = distances @ member.astype(np.float64), member.sum(axis=0)
    fellows = (member * sizes).sum(axis=1) - 1
    own = (totals * member).sum(axis=1) / fellows.clip(1)
    other = np.where(member, np.inf, totals / sizes).min(axis=1)
    return np.where(fellows > 0, (other - own) / np.maximum(own, other).clip(1e-12), 0.0)

"""More rows for a teacher to answer. Each is a real row with some columns taken from another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from noria_components.runtime.manifest import Matrix

_NEIGHBOURS = 16
# Finding neighbours costs the square of the rows, times the features.
_MOST_ROWS, _MOST_WORK = 12_000, 3e9
# The others take from any row, and so show the student what rare combinations give.
_NEAR_SHARE = 0.7


class Variations:
    def __init__(self, features: Matrix, widths: Sequence[int], coded: Sequence[int], seed: int) -> None:
        """`widths` says how many features each column gives, and `coded` which are a category's code."""
        self._features = features[: min(_MOST_ROWS, int((_MOST_WORK / features.shape[1]) ** 0.5))]
        self._random = np.random.default_rng(seed)
        self._column_of = np.repeat(np.arange(len(widths)), widths)
        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(self._features) - 1), algorithm="brute")
        self._near = search.fit(_places(self._features, coded)).kneighbors(return_distance=False)

    def draw(self, count: int) -> Matrix:
        random, (rows, neighbours) = self._random, self._near.shape
        own, near = random.integers(rows, size=count), random.random(count) < _NEAR_SHARE
        other = np.where(
            near, self._near[own, random.integers(neighbours, size=count)], random.integers(rows, size=count)
        )
        taken = random.random((count, self._column_of[-1] + 1)) < np.where(near, 0.5, 0.2)[:, None]
        return np.where(taken[:, self._column_of], self._features[other], self._features[own])


def _places(features: Matrix, coded: Sequence[int]) -> NDArray[np.float32]:
    """Ranks, so that no unit or outlier decides which rows are near, and flags for the commonest codes."""
    known = np.nan_to_num(features, nan=-np.inf)
    ranks = rankdata(np.delete(known, coded, axis=1), axis=0) / len(features)
    flags = [0.4 * (known[:, [feature]] == np.arange(8)) for feature in coded]
    return np.hstack([ranks, *flags], dtype=np.float32)

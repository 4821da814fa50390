"""For each item, the items that its likes speak for, and how strongly."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

from noria_components.recommendation.interactions import Interactions
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.recommendation.ranking import Places

Row = tuple[Places, NDArray[Any]]

# A user's work grows with the square of their likes.
_MOST_LIKES = 500
_MOST_NEIGHBOURS, _MOST_CELLS = 100, 5_000_000
_ITEMS_AT_ONCE = 500
# EASE inverts a square of these.
_HEAD = 3000


def like_matrix(data: Interactions, end: int) -> sparse.csr_array:
    """Users by items, from the first rows."""
    rows = data.latest(np.arange(end))
    rows = rows[data.liked[rows]]
    rows = rows[pd.Series(rows).groupby(data.users[rows]).cumcount(ascending=False).to_numpy() < _MOST_LIKES]
    shape = data.users[:end].max() + 1, data.items[:end].max() + 1
    return sparse.csr_array((np.ones(len(rows), np.float32), (data.users[rows], data.items[rows])), shape)


def item_knn(likes: sparse.csr_array, rarity: float = 0.5, shrinkage: float = 10) -> Arrays:
    """The cosine, where `rarity` is 0.5. With more, rare items gain on those that everyone likes."""
    return _strongest(_shared(likes, rarity, shrinkage), likes.shape[1])


def ease(likes: sparse.csr_array, penalty: float) -> Arrays:
    """Steck's ridge regression of each item on all others. Beyond the most liked, items get their cosines."""
    head = np.argsort(-likes.sum(axis=0), kind="stable")[:_HEAD]
    gram = (likes[:, head].T @ likes[:, head]).toarray()
    gram[np.diag_indices_from(gram)] += penalty
    weights = linalg.inv(gram, overwrite_a=True, check_finite=False)
    weights /= -weights.diagonal().copy()
    fitted, rest = _strongest(((head, row) for row in weights), likes.shape[1]), item_knn(likes)
    usual = [np.median(one[:, 0]) for one in (fitted["strengths"][: len(head)], rest["strengths"][head])]
    np.multiply(rest["strengths"], usual[0] / (usual[1] or 1), out=rest["strengths"])
    for name, array in rest.items():
        array[head] = fitted[name][: len(head)]
    return rest


def _shared(likes: sparse.csr_array, rarity: float, shrinkage: float) -> Iterator[Row]:
    counts, likers = likes.sum(axis=0), likes.T.tocsr()
    own, theirs = counts ** (1 - rarity), counts**rarity
    for first in range(0, len(counts), _ITEMS_AT_ONCE):
        block = likers[first : first + _ITEMS_AT_ONCE] @ likes
        for item, (start, end) in enumerate(pairwise(block.indptr), first):
            others = block.indices[start:end]
            yield others, block.data[start:end] * (others != item) / (own[item] * theirs[others] + shrinkage)


def _strongest(rows: Iterable[Row], items: int) -> Arrays:
    """The strongest first. Places that are left over have no strength."""
    most = min(_MOST_NEIGHBOURS, _MOST_CELLS // items)
    neighbours, strengths = np.zeros((items, most), np.int32), np.zeros((items, most), np.float32)
    for item, (others, values) in enumerate(rows):
        best = np.argpartition(-values, most)[:most] if len(values) > most else np.arange(len(values))
        best = best[np.argsort(-values[best], kind="stable")]
        neighbours[item, : len(best)], strengths[item, : len(best)] = others[best], values[best].clip(0)
    return {"neighbours": neighbours, "strengths": strengths}

"""Sums up free text and many-valued categories as a few scores for the target.

Each function returns the runtime's table and the training rows' scores. A row's scores come from the other
folds, since the learners would trust a score that had seen the row's own label.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from noria_components.runtime.features import text_buckets
from noria_components.runtime.manifest import Matrix
from noria_components.training.examples import Examples

_MOST_SCORES = 16
_PRIOR_ROWS = 10
_BUCKETS = 131_071  # A prime, so that every bit of a hash counts.
_MOST_STEPS = 20
# One step of the solver, for each word of each text. A timing would give every shard other features.
_WORD_S = 7e-9


def _score_targets(examples: Examples) -> Matrix:
    """Centred columns to predict: the number, or whether a row is of each of the commonest classes."""
    if not examples.classes:
        return np.reshape(
            (examples.target - examples.target.mean()) / (examples.target.std() or 1.0), (-1, 1)
        )
    commonest = np.argsort(-np.bincount(examples.target), kind="stable")
    scored = commonest[: 1 if len(examples.classes) == 2 else _MOST_SCORES]
    flags = (examples.target[:, None] == scored).astype(np.float64)
    centred: Matrix = flags - flags.mean(axis=0)
    return centred


def level_scores(levels: NDArray[np.intp], examples: Examples) -> tuple[Matrix, Matrix]:
    """Each level's share of the rows, then its mean targets, shrunk towards zero. Level 0 scores zero."""
    targets, fold = _score_targets(examples), examples.fold

    def learn(rows: NDArray[np.bool_]) -> Matrix:
        counts = np.bincount(levels[rows], minlength=levels.max() + 1)
        sums = [np.bincount(levels[rows], column[rows], minlength=len(counts)) for column in targets.T]
        table = np.column_stack(
            [counts / max(1, rows.sum()), *(sum_ / (counts + _PRIOR_ROWS) for sum_ in sums)]
        )
        table[0] = 0.0
        return table

    unbiased = np.zeros((len(levels), 1 + targets.shape[1]))
    for number in np.unique(fold):
        unbiased[fold == number] = learn(examples.teachers(number))[levels[fold == number]]
    return learn(np.ones(len(levels), dtype=bool)), unbiased


def text_scores(texts: Sequence[str], examples: Examples, seconds: float) -> tuple[Matrix, Matrix]:
    """Ridge regression on TF-IDF. The table holds the mean of the folds' coefficients."""
    rarity, vectors = _tf_idf(texts)
    targets, fold = _score_targets(examples), examples.fold
    folds = [number for number in np.unique(fold) if examples.teachers(number).any()]
    # Fewer steps of the solver only regularise more, so they are what gives way to the budget.
    step_s = _WORD_S * vectors.nnz * len(folds) * targets.shape[1]
    steps = int(np.clip(seconds / max(step_s, 1e-6), 2, _MOST_STEPS))
    used = np.flatnonzero(rarity)
    vectors = vectors[:, used]
    mean, unbiased = np.zeros((_BUCKETS, targets.shape[1])), np.zeros_like(targets)
    for number in folds if len(used) else ():
        teachers = examples.teachers(number)
        rest, rest_targets = vectors[teachers], targets[teachers]
        coefficients = np.column_stack([lsqr(rest, y, damp=1.0, iter_lim=steps)[0] for y in rest_targets.T])
        unbiased[fold == number] = vectors[fold == number] @ coefficients
        mean[used] += coefficients / len(folds)
    return np.column_stack((rarity**2, mean * rarity[:, None])).astype(np.float32), unbiased


def _tf_idf(texts: Sequence[str]) -> tuple[Matrix, Any]:
    buckets = [np.array(text_buckets(text, _BUCKETS), dtype=np.int32) for text in texts]
    indexes, starts = np.concatenate(buckets), np.cumsum([0, *map(len, buckets)])
    counts = np.bincount(indexes, minlength=_BUCKETS)
    # A word of a single row predicts nothing, and would set training rows apart from later ones.
    rarity = np.where(counts > 1, 1 + np.log((1 + len(texts)) / (1 + counts)), 0.0)
    vectors = sparse.csr_array((rarity[indexes], indexes, starts), shape=(len(texts), _BUCKETS))
    norms = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(np.where(norms > 0, norms, 1.0), np.diff(starts))
    return rarity, vectors

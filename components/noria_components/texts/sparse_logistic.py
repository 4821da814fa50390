"""Logistic regression on sparse features, with dense ones beside them. It can stop at any moment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from noria_components.algorithms.logistic import Floats, Head, Labels, softmax
from noria_components.algorithms.protocol import Rows

_BATCH, _LEAST_BATCHES = 128, 8
# The value of the constant feature, whose weights give the bias.
_BIAS = 0.3


@dataclass(frozen=True)
class Descent:
    rate: float
    epochs: int
    dropout: float  # With the few epochs, this does the work of a penalty.
    dense_share: float = 0.0  # The length of a row's dense part. Its sparse part has the length 1.
    seed: int = 0


def fit_sparse(
    sparse: csr_array,
    dense: Floats,
    labels: Labels,
    known: Rows,
    classes: int,
    descent: Descent,
    time_is_up: Callable[[], bool],
) -> tuple[Floats, Head]:
    """AdaGrad, which touches only the features of each batch. Gives the sparse weights, and the rest."""
    random, centre = np.random.default_rng(descent.seed), dense.mean(axis=0)
    factor = descent.dense_share / (float(dense.var(axis=0).sum()) ** 0.5 or 1.0)
    dense = np.column_stack(((dense - centre) * factor, np.full(len(dense), _BIAS))).astype(np.float32)
    table, head = (_Block(part.shape[1], classes, descent) for part in (sparse, dense))
    for rows in _batches(known, descent.epochs, random):
        batch = sparse[rows]
        kept = _dropped(batch.data, descent.dropout, random)
        columns, places = np.unique(batch.indices, return_inverse=True)
        local = csr_array((kept, places, batch.indptr), shape=(len(rows), len(columns)))
        errors = softmax(local @ table.weight[columns] + dense[rows] @ head.weight)
        errors[np.arange(len(rows)), labels[rows]] -= 1
        table.step(columns, local.T @ errors)
        head.step(slice(None), dense[rows].T @ errors)
        if time_is_up():
            break
    weight = head.weight[:-1] * factor
    return table.weight, Head(weight, _BIAS * head.weight[-1] - centre @ weight)


class _Block:
    def __init__(self, features: int, classes: int, descent: Descent) -> None:
        self.weight = np.zeros((features, classes), np.float32)
        # Starting above 0 keeps a rare n-gram from taking a large first step.
        self._squares, self._rate = np.ones(features, np.float32), descent.rate

    def step(self, features: Rows | slice, gradient: Floats) -> None:
        self._squares[features] += np.einsum("ij,ij->i", gradient, gradient)
        gradient *= (self._rate / np.sqrt(self._squares[features]))[:, None]
        self.weight[features] -= gradient


def _batches(rows: Rows, epochs: int, random: np.random.Generator) -> Iterator[Rows]:
    count = max(len(rows) // _BATCH, min(len(rows), _LEAST_BATCHES))
    for _ in range(epochs):
        yield from np.array_split(random.permutation(rows), count)


def _dropped(values: Floats, share: float, random: np.random.Generator) -> Floats:
    return values * (random.random(values.shape, np.float32) >= share) / np.float32(1 - share)

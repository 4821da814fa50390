"""A forest whose leaves hold a share for each class, or a number. LightGBM's library finds the leaves."""

from array import array

import numpy as np

from noria_components.runtime.arrays import load_arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.trees import Trees


def forest_scores(means: Matrix, floor: float) -> Matrix:
    """Shares become logits, so that they blend like any member's. The floor keeps every class possible."""
    if means.shape[1] == 1:
        return means
    logs: Matrix = np.log(means + floor)
    return logs[:, 1:] - logs[:, :1] if means.shape[1] == 2 else logs


class Forest:
    """Each tree is an output of its own, and gives the row of `leaves` that it reaches."""

    def __init__(self, content: bytes) -> None:
        arrays = load_arrays(content)
        self._trees = Trees(arrays["trees"].tobytes())
        self._parts = arrays["leaves"].astype(np.float64) / self._trees.outputs
        self._floor = float(arrays["floor"])

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        reached = np.frombuffer(self._trees.raw(features, rows)).astype(np.intp).reshape(rows, -1)
        means = np.add.reduce(self._parts.take(reached, axis=0), 1)
        scores: list[float] = forest_scores(means, self._floor).ravel().tolist()
        return scores

"""Where rows repeat and their targets agree, a repeat is best answered from its earlier copies.

Folds keep copies together, so the search never learns this. Here each validation row that has copies is
predicted from them alone, and that is compared with the blend's answer for it.
"""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.algorithms.protocol import Data
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.recall import row_keys
from noria_components.runtime.rows import RowEncoder
from noria_components.tables.schema import CLASSIFICATION, REGRESSION
from noria_components.training.evaluation import row_batches
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import TrainingSpec

_FEWEST_ROWS, _LEAST_SHARE = 30, 0.02
# The copies must at least halve the loss. Chance agreement among rows of a few categories does not.
_MOST_LOSS = 0.5
_CELL_US, _SHARE_OF_BUDGET = 0.6, 0.03


@dataclass(frozen=True)
class Repeats:
    data: Data
    doubt: float  # The probability that goes by the classes' shares, and not by the copies.

    def scores(self, means: Matrix) -> Matrix:
        if not self.data.classes:
            return means
        logs: Matrix = np.log((1 - self.doubt) * means + self.doubt * self.data.shares())
        return logs[:, 1:] - logs[:, :1] if self.data.classes == 2 else logs

    def file(self, train: pd.DataFrame, manifest: Manifest, files: Mapping[str, bytes]) -> bytes:
        """What `runtime.recall` reads."""
        encoder, keys = RowEncoder(manifest, files, 0), []
        for rows in row_batches(train):
            keys += row_keys(array("d", encoder.encode(rows, 0, [])), len(rows))
        distinct, copy = np.unique(np.array(keys, dtype=np.uint64), return_inverse=True)
        scores = self.scores(_sums(copy, _targets(self.data)) / np.bincount(copy)[:, None])
        # The runtime calibrates these like the blend's.
        scores = (scores - (manifest.calibration.offset or 0.0)) / manifest.calibration.scale
        return save_arrays(keys=distinct, scores=scores)


def may_recall(spec: TrainingSpec, prepared: Sequence[Prepared]) -> bool:
    # Rows are matched by their features, and the scores of texts and of many categories can be alike.
    is_exact = not any(column.files for column in prepared)
    # A caller could guess a sensitive input until it matches. With groups, copies straddle the split.
    is_safe = set(spec.sensitive).isdisjoint(spec.inputs) and spec.group is None
    return spec.kind in (CLASSIFICATION, REGRESSION) and is_exact and is_safe


def find_repeats(
    inputs: pd.DataFrame, prepared: Sequence[Prepared], data: Data, blend: Matrix, budget_s: float
) -> Repeats | None:
    """None unless copies answer far better than `blend`, the validation scores, and there is time."""
    if 1e-6 * len(inputs) * sum(one.cost_us + _CELL_US for one in prepared) > _SHARE_OF_BUDGET * budget_s:
        return None
    copy = pd.util.hash_pandas_object(inputs, index=False).factorize()[0]
    others = np.bincount(copy)[copy] - 1
    repeated = others[data.held_out] > 0
    rows = data.held_out[repeated]
    if len(rows) < max(_FEWEST_ROWS, _LEAST_SHARE * len(repeated)):
        return None
    targets = _targets(data)
    means = (_sums(copy, targets)[copy[rows]] - targets[rows]) / others[rows, None]
    # Even copies that always agree prove only so much.
    choices = [Repeats(data, doubt) for doubt in np.geomspace(2 / len(rows), 0.5, 6).tolist()]
    best = min(choices, key=lambda one: data.loss(one.scores(means), rows))
    return (
        best if data.loss(best.scores(means), rows) < _MOST_LOSS * data.loss(blend[repeated], rows) else None
    )


def _targets(data: Data) -> Matrix:
    targets: Matrix = np.eye(data.classes)[data.target] if data.classes else data.target[:, None]
    return targets


def _sums(copy: NDArray[np.intp], targets: Matrix) -> Matrix:
    return np.column_stack([np.bincount(copy, column) for column in targets.T])

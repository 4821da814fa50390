"""How much memory a training on a table can need. This module imports no learner."""

from dataclasses import dataclass

import pandas as pd

from noria_components.tables.schema import REGRESSION, ColumnType
from noria_components.tables.table import Table
from noria_components.training.records import TrainingSpec
from noria_components.training.sizing import bin_count, fold_count, worker_count

_LIBRARIES_MB = 1280
_TRAIN_SHARE, _SAMPLE_ROWS = 0.8, 50_000
# Bytes throughout a training: for each cell, each row's id, each score of a row and each byte of text.
_CELL, _ROW, _SCORE, _TEXT = 20, 400, 250, 40
# Bytes for each fold of a boosting trial: the same, and for each bin in each node of its deepest tree.
_FOLD_CELL, _FOLD_ROW, _FOLD_SCORE, _BIN = 20, 100, 60, 16
_FEWEST_NODES, _MOST_NODES = 200, 1024
# A network's inputs are expanded all at once up to a limit, and otherwise a batch at a time.
_INPUT, _MOST_INPUTS, _BATCH_ROWS = 30, 20_000_000, 8192
_LEAST_TRIAL_MB = 64
# Past this, fewer trials run at once, each on more threads.
_MOST_MB_PER_CPU = 2048


@dataclass(frozen=True)
class Footprint:
    fixed_mb: int
    trial_mb: int  # Of one running trial with the hungriest settings.
    cells: int

    def memory_mb(self, cpus: float) -> int:
        """What a shard with this many CPUs should ask for."""
        threads = max(1, round(cpus))
        trials_mb = min(worker_count(threads, self.cells) * self.trial_mb, _MOST_MB_PER_CPU * threads)
        return self.fixed_mb + max(self.trial_mb, trials_mb)

    def trials_in(self, memory_mb: int) -> int:
        """How many trials may run at once. One always does."""
        return max(1, (memory_mb - self.fixed_mb) // self.trial_mb)


def footprint(table: Table, spec: TrainingSpec) -> Footprint:
    frame, types = table.frame, {column.name: column.type for column in table.columns}
    rows = max(1, round(_TRAIN_SHARE * frame[spec.needed_target].count()))
    classes = 0 if spec.kind == REGRESSION else frame[spec.needed_target].nunique()
    outputs, sample = classes if classes > 2 else 1, frame.iloc[:: 1 + len(frame) // _SAMPLE_ROWS]
    features = [count for name in spec.inputs for count in _values(sample[name], types[name], rows, outputs)]
    cells = rows * len(features)

    bins = sum(min(count, bin_count(rows, cells)) for count in features)
    nodes = min(max(rows // 10, _FEWEST_NODES), _MOST_NODES)
    fold = _BIN * bins * nodes + _FOLD_CELL * cells + rows * (_FOLD_ROW + _FOLD_SCORE * outputs)
    inputs = sum(min(count, 48 if count <= 64 else 16) for count in features)
    network = _INPUT * max(min(rows * inputs, _MOST_INPUTS), min(rows, _BATCH_ROWS) * inputs)
    trial = max(fold_count(spec.budget_s, cells * outputs) * fold, network)

    texts = [name for name in spec.inputs if types[name] is ColumnType.TEXT]
    fixed = 2 * frame.memory_usage(deep=True).sum() + _ROW * len(frame) + _CELL * cells
    fixed += _SCORE * rows * outputs + _TEXT * frame[texts].memory_usage(deep=True).max()
    return Footprint(_LIBRARIES_MB + (int(fixed) >> 20), _LEAST_TRIAL_MB + (trial >> 20), cells)


def _values(cells: pd.Series, type_: ColumnType, rows: int, outputs: int) -> list[int]:
    """How many different values each of the column's features has."""
    distinct, scored = cells.nunique(), 1 + min(outputs, 16)
    if type_ is ColumnType.NUMBER:
        return [distinct]
    if type_ is ColumnType.DATETIME:
        return [distinct, 12, 31, 7, 24]
    if type_ is ColumnType.TEXT:
        return [rows] * scored
    # Each fold gives a category its own scores.
    return [distinct] if distinct < 48 else [64, *[5 * distinct] * scored]

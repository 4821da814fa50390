"""Plans a search over the columns of a table."""

import sys
from collections.abc import Sequence

import numpy as np

from noria_components.algorithms.protocol import Data
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.examples import Examples
from noria_components.training.footprint import footprint
from noria_components.training.hardware import has_gpu, thread_count
from noria_components.training.plan import Plan, closing_s
from noria_components.training.preprocessing import Prepared, prepare
from noria_components.training.records import TrainingSpec
from noria_components.training.sizing import fold_count, worker_count

# The estimated CPU time of one row, features included. Refits and cache misses add up to half as much again.
_ROW_US = 165.0


def plan_table(
    table: Table, examples: Examples, spec: TrainingSpec, clock: Clock, memory_mb: int | None
) -> Plan:
    """`memory_mb` is the limit of the slot, if there is one."""
    columns = {column.name: column for column in table.columns}
    inputs = [columns[name] for name in spec.inputs]
    prepared = prepare(examples, inputs, frozenset(token.strip() for token in spec.na), 0.1 * spec.budget_s)
    room = footprint(table, spec).trials_in(memory_mb) if memory_mb else sys.maxsize
    data, workers = _data(examples, prepared, spec, room)
    features_us = sum(column.cost_us for column in prepared)
    # With many test rows and little time, the members must be cheap enough to score them all.
    members_us = min(_ROW_US - features_us, 0.1e6 * spec.budget_s / len(examples.test))
    reserve_s = closing_s(spec.budget_s, len(examples.test), features_us + max(members_us, 0.0))
    return Plan(inputs, prepared, data, workers, clock.deadline(reserve_s), members_us)


def _data(
    examples: Examples, prepared: Sequence[Prepared], spec: TrainingSpec, room: int
) -> tuple[Data, int]:
    """The data for the algorithms, and how many trials to run at once."""
    features = np.hstack([column.features for column in prepared])
    cells = features.size * (len(examples.classes) if len(examples.classes) > 2 else 1)
    affordable = fold_count(spec.budget_s, cells)
    folds = [np.flatnonzero(examples.fold == number) for number in np.unique(examples.fold)[:affordable]]
    threads, gpu = thread_count(), has_gpu()
    workers = 1 if gpu else min(worker_count(threads, features.size), room)
    codes = tuple(count for column in prepared for count in column.codes)
    classes = len(examples.classes)
    data = Data(features, codes, examples.target, classes, tuple(folds), spec.seed, threads // workers, gpu)
    return data, workers

"""Plans a search over the columns of a table."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from noria_components.algorithms.protocol import Data
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.examples import Examples
from noria_components.training.footprint import footprint
from noria_components.training.hardware import has_gpu, thread_count
from noria_components.training.importance import importance_s
from noria_components.training.latency import allowance
from noria_components.training.plan import Plan, closing_s
from noria_components.training.preprocessing import Prepared, prepare
from noria_components.training.records import TrainingSpec
from noria_components.training.regions import find_regions
from noria_components.training.sizing import fold_count, sample_sizes, worker_count

# To make the example row from a training cell, and to turn a test cell into a request's.
_DESCRIBE_S, _REQUEST_US = 5e-8, 0.3
_LEAST_MEMBER_US = 50.0
_REGIONS_SHARE = 0.4


def plan_table(
    table: Table, examples: Examples, spec: TrainingSpec, clock: Clock, memory_mb: int | None
) -> Plan:
    """`memory_mb` is the limit of the slot, if there is one."""
    names = tuple(dict.fromkeys(spec.options.algorithms))
    columns = {column.name: column for column in table.columns}
    inputs = [columns[name] for name in spec.inputs]
    prepared = prepare(examples, inputs, frozenset(token.strip() for token in spec.na), 0.1 * spec.budget_s)
    room = footprint(table, spec).trials_in(memory_mb) if memory_mb else sys.maxsize
    data, workers = _data(examples, prepared, spec, room)

    features_us = sum(column.cost_us for column in prepared)
    allowed = allowance(spec.options.latency_ms, features_us, data.classes)
    # With many test rows and little time, the members must be cheap enough to score them all.
    members_us = min(allowed.members_us, 0.1e6 * spec.budget_s / len(examples.test))
    data = replace(data, member_us=min(allowed.member_us, max(members_us, _LEAST_MEMBER_US)))
    row_us = features_us + _REQUEST_US * len(inputs) + max(members_us, data.member_us)
    reserve_s = closing_s(spec.budget_s, len(examples.test), row_us) + _DESCRIBE_S * examples.train.size
    reserve_s += importance_s(spec.budget_s)
    samples = sample_sizes(spec.budget_s, len(data.rest(data.folds[0])), _cells_per_row(data.codes, examples))
    plan = Plan(
        inputs, prepared, data, workers, clock.deadline(reserve_s), members_us, names=names, samples=samples
    )
    return _with_regions(plan, spec.options.region) if spec.options.region else plan


def _with_regions(plan: Plan, column: str) -> Plan:
    regions = find_regions(column, plan.prepared, plan.data)
    share = _REGIONS_SHARE if any(region.folds for region in regions) else 0.0
    regions_s = share * max(0.0, plan.deadline - time.monotonic())
    return replace(plan, regions=regions, regions_s=regions_s, deadline=plan.deadline - regions_s)


def _data(
    examples: Examples, prepared: Sequence[Prepared], spec: TrainingSpec, room: int
) -> tuple[Data, int]:
    """The data for the algorithms, and how many trials to run at once."""
    features = np.hstack([column.features for column in prepared])
    codes = tuple(count for column in prepared for count in column.codes)
    folds = examples.folds(fold_count(spec.budget_s, len(features) * _cells_per_row(codes, examples)))
    threads, gpu = thread_count(), has_gpu()
    workers = 1 if gpu else min(worker_count(threads, features.size), room)
    data = Data(
        features, codes, examples.target, len(examples.classes), folds, spec.seed, threads // workers, gpu
    )
    return replace(data, age=examples.age, absolute=spec.options.metric == "mae"), workers


def _cells_per_row(codes: Sequence[int], examples: Examples) -> int:
    return len(codes) * (len(examples.classes) if len(examples.classes) > 2 else 1)

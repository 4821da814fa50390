"""Plans a search for a linear head on the embeddings of images."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from noria_components.algorithms.protocol import Data
from noria_components.embeddings.store import encoder_files
from noria_components.embeddings.vectors import embed
from noria_components.kinds.embedded import EmbeddedKind
from noria_components.tables.schema import Column
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.examples import FOLDS, Examples
from noria_components.training.hardware import thread_count
from noria_components.training.plan import Plan, closing_s
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import TrainingSpec

# The head has two settings, and more trials would only fit the validation rows' noise.
_MOST_TRIALS = 12
_ENOUGH_HELD_OUT = 1500
# Embedding cannot be cut short. However long it took, the search gets this share of the budget.
_LEAST_SHARE = 0.15


def fold_count(rows: int) -> int:
    return min(FOLDS, 1 + FOLDS * _ENOUGH_HELD_OUT // rows)


def plan_embedded(
    kind: EmbeddedKind,
    table: Table,
    examples: Examples,
    spec: TrainingSpec,
    clock: Clock,
    cache: Path,
    tick: Callable[[], None],
) -> Plan:
    # SciPy takes a second to import, which a table's budget should not pay for.
    from noria_components.algorithms.linear import LinearHead

    column = Column(name=spec.inputs[0], type=kind.input_type)
    encoder = kind.choose_encoder(table.frame, column.name)
    with clock.stopped():
        step, files = encoder.step(column.name), encoder_files(encoder)
    vectors = embed(examples.train[column.name].tolist(), step, files, cache, tick)
    prepared = Prepared(step, vectors.astype(np.float64), encoder.cost_us, files)
    folds = examples.folds(fold_count(len(vectors)))
    classes, threads = len(examples.classes), thread_count()
    data = Data(
        prepared.features,
        prepared.codes,
        examples.target,
        classes,
        folds,
        spec.seed,
        threads,
        age=examples.age,
    )
    deadline = max(
        clock.deadline(closing_s(spec.budget_s, len(examples.test), encoder.cost_us)),
        time.monotonic() + _LEAST_SHARE * spec.budget_s,
    )
    return Plan([column], [prepared], data, 1, deadline, 0.0, _MOST_TRIALS, {"linear": LinearHead()})

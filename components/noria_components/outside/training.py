"""Searches the settings of another package's learner, and fits the best ones on all training rows."""

from contextlib import suppress
from itertools import compress
from pathlib import Path

import pandas as pd
from optuna.trial import BaseTrial, FixedTrial
from pydantic import TypeAdapter, ValidationError

from noria_components.kinds.outside import OutsideKind
from noria_components.kinds.own import Target
from noria_components.outside.evaluation import evaluate, labelled, losses_of, scores_of, truths_of, values_of
from noria_components.points.cells import columns_of, manifest_for
from noria_components.runtime import Manifest
from noria_components.runtime.manifest import FileName, Head
from noria_components.runtime.outside import Cell, Predictor, learner_of, plain_rows, registration_of
from noria_components.tables.splits import Mask, some_groups
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from noria_components.training.records import Diagnostics, MemberSummary, TrainingResult, TrainingSpec
from noria_components.training.study import Contender, Study
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal
from noria_core.model_folders import MANIFEST_FILE

# Of the budget, for the last fit and the test.
_RESERVE = 0.25
_FILES = TypeAdapter(dict[FileName, bytes])


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    kind: OutsideKind = registration_of(spec.kind).load()
    learner, study = learner_of(spec.kind), Study.of_table(table, items, spec, around, kind.metrics[0])
    places, tested = labelled(table, items, spec, "train"), labelled(table, items, spec, "test")
    frame, held = table.frame.iloc[places], some_groups(items["group"].iloc[places])
    if held.all():
        raise Refusal("The training rows are all copies of one row. Add rows whose inputs differ.")
    manifest = _manifest(kind, frame, table, spec)
    rows, truths = plain_rows(manifest, rows_of(frame)), truths_of(frame, spec)

    def loss(trial: BaseTrial, _: int) -> float:
        files = _storable(learner.learn(_copies(rows, ~held), list(compress(truths, ~held)), trial))
        predicted = values_of(Predictor(manifest, files).predict_plain(_copies(rows, held)))
        return float(losses_of(spec, predicted, list(compress(truths, held))).mean())

    best = study.search([Contender(kind.name, loss, most_trials=kind.trials)], _RESERVE * spec.budget_s)[0]
    files = _storable(learner.learn(rows, list(truths), FixedTrial(best.params, best.number)))
    model = study.save_model(outputs, manifest, files)
    constant = [learner.baseline(truths)] * len(tested)
    return study.finish(
        outputs,
        validation_loss=best.score or 0,
        test=evaluate(model, table, items, spec).scores,
        baseline=scores_of(spec, losses_of(spec, constant, truths_of(table.frame.iloc[tested], spec))),
        members=[MemberSummary(algorithm=kind.name, weight=1, trial=best.number)],
        diagnostics=Diagnostics(importance={}),
        trained=items["item"].iloc[places],
    )


def _copies(rows: list[dict[str, Cell]], chosen: Mask) -> list[dict[str, Cell]]:
    """A learner may change the rows that it gets, and the next trial must not see that."""
    return [row.copy() for row in compress(rows, chosen)]


def _storable(files: object) -> dict[str, bytes]:
    """Checked at the first trial, since the folder is written only when the budget is spent."""
    with suppress(ValidationError):
        if MANIFEST_FILE not in (checked := _FILES.validate_python(files, strict=True)):
            return checked
    raise Refusal(f"learn() must give a dict of bytes by plain file names, other than {MANIFEST_FILE}.")


def _manifest(kind: OutsideKind, frame: pd.DataFrame, table: Table, spec: TrainingSpec) -> Manifest:
    classes = sorted(set(truths_of(frame, spec))) if kind.target is Target.CLASS else []
    package = registration_of(spec.kind).dist
    head = Head(
        predictor="outside",
        fields=("label",) if classes else ("value",),
        requirements=(package.name,) if package else (),
    )
    return manifest_for(frame, spec, columns_of(table, spec.inputs), (), classes, head)

"""Trains a model on a table within a time budget."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.protocol import Data, Weights
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.runtime import load_model
from noria_components.tables.table import Table
from noria_components.training.diagnostics import diagnose
from noria_components.training.ensemble import Ensemble, choose_ensemble
from noria_components.training.evaluation import Answers, answer
from noria_components.training.packing import write_model
from noria_components.training.plots import draw_plots
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import MemberSummary, Progress, Scores, TrainingResult, TrainingSpec
from noria_components.training.searcher import Searcher, Surroundings
from noria_core.files import staged_folder, write_atomically


def train(
    table: Table,
    items: pd.DataFrame,
    spec: TrainingSpec,
    *,
    outputs: Path,
    checkpoint: Path,
    on_progress: Callable[[Progress], None],
    started: float | None = None,
    media: Path = Path(MEDIA_FOLDER),
) -> TrainingResult:
    """Write model/, plots/, diagnostics.json, trained_items.txt and, last, result.json under `outputs`.

    The budget counts from `started`, a reading of `time.monotonic`, or else from this call.
    `media` holds the files of a media table, each under its MD5.
    """
    started = time.monotonic() if started is None else started
    return lead(table, items, spec, outputs, Surroundings(checkpoint, media, on_progress, started))


def lead(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    """`train` as shard 0 of a job. Raises `Suspended` when it has given way."""
    searcher = Searcher(table, items, spec, around)
    kind, examples, journal = searcher.kind, searcher.examples, searcher.journal
    with searcher.searched(searcher.reporter.tick) as (plan, search):
        if searcher.team:
            searcher.team.dismiss()
        ensemble = choose_ensemble(journal.candidates, plan.data, plan.members_us)
        fitted = search.refit(ensemble.members, searcher.reporter.tick)
    around.suspension.closing.set()

    write_model(outputs / "model", spec, examples, plan.inputs, plan.prepared, ensemble, fitted)
    answers = answer(load_model(outputs / "model"), examples.test, spec.target)
    diagnostics = diagnose(answers, _importance(plan.prepared, ensemble, fitted))
    write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
    with staged_folder(outputs / "plots") as folder:
        draw_plots(folder, journal.trials, kind.metric, diagnostics)
    write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in examples.items))
    searcher.reporter.report()
    result = TrainingResult(
        kind=spec.kind,
        validation_loss=ensemble.loss,
        test=answers.scores(),
        baseline=_baseline(plan.data, answers),
        members=tuple(
            MemberSummary(algorithm=member.algorithm, weight=weight, trial=member.number)
            for member, weight in zip(ensemble.members, ensemble.weights, strict=True)
        ),
        trials=tuple(journal.trials),
        train_rows=len(examples.train),
        test_rows=len(examples.test),
        unlabelled_rows=examples.unlabelled,
        seconds=searcher.clock.elapsed_s,
        warnings=(*examples.warnings, *search.warnings),
    )
    write_atomically(outputs / "result.json", result.model_dump_json(indent=2))
    return result


def _baseline(data: Data, answers: Answers) -> Scores:
    guess = data.shares() if data.classes else data.target.mean(keepdims=True)
    return Answers(answers.classes, answers.truth, np.tile(guess, (len(answers.truth), 1))).scores()


def _importance(
    prepared: Sequence[Prepared], ensemble: Ensemble, fitted: Sequence[Weights]
) -> dict[str, float]:
    shares = [weights.importance / (weights.importance.sum() or 1.0) for weights in fitted]
    blend = np.average(shares, axis=0, weights=ensemble.weights)
    parts = np.split(blend, np.cumsum([len(column.codes) for column in prepared])[:-1])
    return {column.step.column: float(part.sum()) for column, part in zip(prepared, parts, strict=True)}

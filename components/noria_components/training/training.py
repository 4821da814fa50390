"""Trains a model on a table within a time budget."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.protocol import Data, Weights
from noria_components.kinds.embedded import EmbeddedKind, model_rows
from noria_components.kinds.tables import TableKind
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.runtime import load_model
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.diagnostics import diagnose
from noria_components.training.embedded_plan import plan_embedded
from noria_components.training.ensemble import Ensemble, choose_ensemble
from noria_components.training.evaluation import Answers, answer
from noria_components.training.examples import Examples, divide
from noria_components.training.journal import Journal
from noria_components.training.packing import write_model
from noria_components.training.plots import draw_plots
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import MemberSummary, Progress, Scores, TrainingResult, TrainingSpec
from noria_components.training.search import Search
from noria_components.training.table_plan import plan_table
from noria_core.extensions import load_extension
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
    kind: TableKind | EmbeddedKind = load_extension("kinds", spec.kind)
    examples = divide(*model_rows(table.frame, items, spec.kind, spec.inputs, media), spec, kind)
    checkpoint = checkpoint / _fingerprint(examples, spec)
    clock, journal = Clock(spec.budget_s, started, checkpoint), Journal(checkpoint, spec.seed)
    tick = _Reporter(clock, journal, kind.metric, on_progress)
    tick()

    if isinstance(kind, EmbeddedKind):
        cache = Path(spec.cache) if spec.cache else checkpoint / "embeddings"
        plan = plan_embedded(kind, table, examples, spec, clock, cache, tick)
    else:
        plan = plan_table(table, examples, spec, clock)
    search = Search(
        kind.algorithms, plan.data, journal, plan.workers, plan.deadline, plan.most_trials, plan.algorithms
    )
    search.run(tick)
    ensemble = choose_ensemble(journal.candidates, plan.data, plan.members_us)
    fitted = search.refit(ensemble.members, tick)

    write_model(outputs / "model", spec, examples, plan.inputs, plan.prepared, ensemble, fitted)
    answers = answer(load_model(outputs / "model"), examples.test, spec.target)
    diagnostics = diagnose(answers, _importance(plan.prepared, ensemble, fitted))
    write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
    with staged_folder(outputs / "plots") as folder:
        draw_plots(folder, journal.trials, kind.metric, diagnostics)
    write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in examples.items))
    tick(always=True)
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
        seconds=clock.elapsed_s,
        warnings=(*examples.warnings, *search.warnings),
    )
    write_atomically(outputs / "result.json", result.model_dump_json(indent=2))
    return result


class _Reporter:
    """Saves the clock and reports progress: when a trial has ended, and otherwise once a second."""

    def __init__(
        self, clock: Clock, journal: Journal, metric: str, report: Callable[[Progress], None]
    ) -> None:
        self._clock, self._journal, self._metric, self._report = clock, journal, metric, report
        self._last = (-1, -1)

    def __call__(self, always: bool = False) -> None:
        trials, elapsed_s = tuple(self._journal.trials), self._clock.elapsed_s
        if self._last == (len(trials), int(elapsed_s)) and not always:
            return
        self._last = (len(trials), int(elapsed_s))
        self._clock.save()
        best = min((trial.score for trial in trials if trial.score is not None), default=None)
        budget_s = self._clock.budget_s
        self._report(
            Progress(elapsed_s=elapsed_s, budget_s=budget_s, metric=self._metric, trials=trials, best=best)
        )


def _fingerprint(examples: Examples, spec: TrainingSpec) -> str:
    """Names the checkpoint, so that another table or spec never resumes from it."""
    digest = hashlib.sha256(spec.model_dump_json(exclude={"cache"}).encode())
    digest.update(pd.util.hash_pandas_object(examples.train, index=False).to_numpy().tobytes())
    digest.update(examples.fold.tobytes() + repr(examples.classes).encode())
    return f"search-{digest.hexdigest()[:12]}"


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

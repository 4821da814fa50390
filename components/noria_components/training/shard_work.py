"""Reads a shard's folder, trains or helps, and tells the keeper and the log how it goes."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from noria_components.embeddings.place import workspace_cache
from noria_components.intake.samples import samples_of
from noria_components.kinds.media import MediaKind, media_kind
from noria_components.kinds.own import late, own_kind
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.tables.table import Table, load_table
from noria_components.training.code_version import CODE_FILE, running_code
from noria_components.training.measure import signed
from noria_components.training.recipes import ORIGINAL_FOLDER
from noria_components.training.records import Progress, TrainingResult, TrainingSpec, TrialSummary
from noria_components.training.surroundings import Surroundings
from noria_components.training.suspension import Suspension
from noria_components.training.team import Dismissed, Seat
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard

_BETWEEN_SAVES_S = 15.0


def work(shard: Shard, started: float, suspension: Suspension) -> None:
    spec = TrainingSpec.model_validate(shard.spec())
    spec = spec.model_copy(update={"cache": spec.cache or str(workspace_cache(shard.job))})
    table, items = load_table(shard.inputs / "table.parquet"), pd.read_parquet(shard.inputs / "items.parquet")
    seat, media = Seat(shard.job.shared, shard.number, shard.count), shard.inputs / MEDIA_FOLDER
    memory_mb = shard.slot["memory_mb"] if shard.slot else None
    around = Surroundings(
        shard.checkpoint, media, Teller(shard), started, suspension, seat, memory_mb, shard.mark_saved
    )
    train = partial(_on_media, kind) if (kind := media_kind(spec.kind)) else _on_table
    search = partial(train, table, items, spec, shard.outputs, around)
    # Read first, since the files may change during a long search.
    code = running_code()
    if (shard.inputs / ORIGINAL_FOLDER).exists():
        from noria_components.training.rebuilding import rebuild

        rebuild(table, items, spec, shard.inputs, shard.outputs, search)
    elif result := search():
        write_atomically(shard.outputs / CODE_FILE, code.model_dump_json(indent=2))
        for warning in result.warnings:
            print(f"Warning: {warning}")
        print(_closing_line(result), flush=True)


def _on_table(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult | None:
    kind = own_kind(spec.kind)
    if around.seat and around.seat.number:
        if not kind:
            from noria_components.training.helping import help_search

            print(f"Helped with {help_search(table, items, spec, around)} trials.", flush=True)
        return None
    # Named late: only shard 0 draws plots, and Matplotlib takes a while to import.
    lead = kind.train if kind else late("noria_components.training.training:lead")
    return lead(table, items, spec, outputs, around)


def _on_media(
    kind: MediaKind,
    table: Table,
    items: pd.DataFrame,
    spec: TrainingSpec,
    outputs: Path,
    around: Surroundings,
) -> TrainingResult | None:
    samples = samples_of(table, items, kind, around.media.joinpath)
    with suppress(Dismissed):
        return kind.train(samples, spec, outputs, replace(around, unlabelled=len(items) - len(samples)))
    return None


class Teller:
    """Passes progress on. A helper's finished trials travel by themselves, so they mark no checkpoint."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._printed: set[int] = set()
        self._saved_trials: int | None = None
        self._saved_at = -math.inf

    def __call__(self, progress: Progress) -> None:
        shard = self._shard
        best = {} if progress.best is None else {progress.metric: signed(progress.metric, progress.best)}
        shard.report(min(progress.elapsed_s, progress.budget_s), progress.budget_s, **best)
        if not shard.number:
            shard.set_details(progress.model_dump(mode="json"))
            self._mark_saved(len(progress.trials))
        for trial in progress.trials:
            if trial.number not in self._printed and shard.number in (0, trial.shard):
                self._printed.add(trial.number)
                print(self._line(trial, progress), flush=True)

    def _mark_saved(self, trials: int) -> None:
        if self._saved_trials is None:
            self._saved_trials = trials
        if trials > self._saved_trials and time.monotonic() - self._saved_at >= _BETWEEN_SAVES_S:
            self._saved_trials, self._saved_at = trials, time.monotonic()
            self._shard.mark_saved()

    def _line(self, trial: TrialSummary, progress: Progress) -> str:
        # Only shard 0's numbers are those of the result.
        name = "Trial" if self._shard.number else f"Trial {trial.number}"
        where = "" if trial.shard == self._shard.number else f" on shard {trial.shard}"
        metric = progress.metric
        outcome = trial.state if trial.score is None else f"{metric} {signed(metric, trial.score):.5g}"
        best = "" if progress.best is None else f"; best {signed(metric, progress.best):.5g}"
        return f"{name} ({trial.algorithm}): {outcome} in {trial.seconds:.1f} s{where}{best}"


def _closing_line(result: TrainingResult) -> str:
    return (
        f"Trained in {result.seconds:.0f} s: {result.test.metric} {result.test.value:.5g} on "
        f"{result.test_rows} test rows, against {result.baseline.value:.5g} for the baseline."
    )

"""The search of a kind that has its own training: one trial at a time, kept in the checkpoint."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import optuna
import pandas as pd

from noria_components.runtime import Manifest, Model, load_model
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.model_folder import write_folder
from noria_components.training.records import (
    Diagnostics,
    MemberSummary,
    Progress,
    Scores,
    TrainingResult,
    TrainingSpec,
    TrialState,
    TrialSummary,
)
from noria_components.training.reports import write_leaderboard
from noria_components.training.storage import open_storage
from noria_components.training.surroundings import Surroundings
from noria_components.training.suspension import Suspended
from noria_components.training.team import Dismissed
from noria_core.errors import NoriaError, Refusal
from noria_core.files import staged_folder, write_atomically

MOST_FAILURES = 3
OUTPUTS_S = 1.0

_ADOPTED = "of other shards"
_SEEDS_APART = 10_000
_OPTUNA_STATES = {
    TrialState.COMPLETE: optuna.trial.TrialState.COMPLETE,
    TrialState.PRUNED: optuna.trial.TrialState.PRUNED,
    TrialState.FAILED: optuna.trial.TrialState.FAIL,
}

log = logging.getLogger(__name__)


# From Optuna's trial and the number of its `TrialSummary`, the validation loss. `TrialPruned` gives up.
Objective = Callable[[optuna.Trial, int], float]


class Pruned(optuna.TrialPruned):
    def __init__(self, loss: float | None) -> None:
        self.loss = loss


@dataclass(frozen=True)
class Items:
    """What a study is about. Other data or another split have another digest."""

    digest: str
    train: Sequence[str]
    test_count: int


@dataclass(frozen=True)
class Contender:
    """An algorithm in the search."""

    name: str
    objective: Objective
    starts: Sequence[Mapping[str, object]] = ({},)
    most_trials: int = 50


class Study:
    """Opening it again, for the same items and spec, goes on with the trials and the time already spent."""

    def __init__(self, items: Items, spec: TrainingSpec, around: Surroundings, metric: str) -> None:
        self._items, self._spec, self._around, self._metric = items, spec, around, metric
        self._shard = around.seat.number if around.seat else 0
        self.seed = spec.seed + _SEEDS_APART * self._shard
        digest = hashlib.sha256((items.digest + spec.model_dump_json(exclude={"cache"})).encode())
        # A trial may keep files here under its number. They are there again after a suspension.
        self.folder = around.checkpoint / f"trials-{digest.hexdigest()[:12]}"
        self._storage = open_storage(self.folder / "journal.log")
        self.clock = Clock(spec.budget_s, around.started, self.folder)
        self.warnings: list[str] = []
        self.running_loss: float | None = None  # The best so far of a long trial, for the progress.
        self._deadline, self._reported, self._began = math.inf, (-1, -1), 0.0
        self._studies: dict[str, optuna.Study] = {}
        ended = [
            TrialSummary(**trial.user_attrs["summary"])
            for name in optuna.get_all_study_names(self._storage)
            for trial in optuna.load_study(study_name=name, storage=self._storage).trials
            if "summary" in trial.user_attrs
        ]
        self.trials = sorted(ended, key=lambda trial: trial.number)

    @classmethod
    def of_table(
        cls, table: Table, items: pd.DataFrame, spec: TrainingSpec, around: Surroundings, metric: str
    ) -> Self:
        held = (items["split"] == "test").to_numpy()
        digest = table.digest() + hashlib.sha256(held.tobytes()).hexdigest()
        return cls(Items(digest, list(items["item"][~held]), int(held.sum())), spec, around, metric)

    @property
    def ranked(self) -> list[TrialSummary]:
        """The complete trials, the best first."""
        complete = [trial for trial in self.trials if trial.state is TrialState.COMPLETE]
        return sorted(complete, key=lambda trial: trial.score or 0)

    @property
    def left_s(self) -> float:
        """Until the search must end. Nothing interrupts a trial, so a long one looks here and stops early."""
        return self._deadline - time.monotonic()

    def tick(self) -> None:
        """Report progress, and raise `Suspended` when asked to. Long work calls it every second or so."""
        if self._reported != (now := (len(self.trials), int(self.clock.elapsed_s))):
            self._reported = now
            self.clock.save()
            losses = [self.running_loss, *(trial.score for trial in self.ranked)]
            progress = Progress(
                elapsed_s=self.clock.elapsed_s,
                budget_s=self.clock.budget_s,
                metric=self._metric,
                trials=tuple(self.trials),
                best=min((loss for loss in losses if loss is not None), default=None),
            )
            self._around.on_progress(progress)
        suspension = self._around.suspension
        if suspension.asked.is_set() and not suspension.closing.is_set():
            raise Suspended

    def search(self, contenders: Sequence[Contender], reserve_s: float = 0.0) -> list[TrialSummary]:
        """Try those that the user allows until `reserve_s` is left for refitting and testing. Gives `ranked`.

        Each runs once, in order, and then the one that has had least time. One trial completes in any case.
        """
        wanted = self._spec.options.algorithms
        contenders = [replace(one, starts=self._spec.starts(one.name, one.starts)) for one in contenders]
        if not (allowed := [one for one in contenders if not wanted or one.name in wanted]):
            names = ", ".join(one.name for one in contenders)
            raise Refusal(f"None of the algorithms that were named suits this table. Choose from: {names}.")
        self._deadline = self.clock.deadline(reserve_s + OUTPUTS_S)
        self._around.suspension.working.set()
        for one in allowed:
            self._open(one.name, len(one.starts))
        self.tick()
        while due := [one for one in allowed if self._is_due(one)]:
            contender = min(due, key=lambda one: sum(trial.seconds for trial in self._of(one)))
            start = next(iter(contender.starts[len(self._of(contender)) :]), None)
            self.attempt(contender.name, contender.objective, start)
            self.tick()
        if not self.ranked:
            raise NoriaError(" ".join(["No trial gave a model.", *self.warnings]))
        self.warn_of_untried([one.name for one in allowed if not self._of(one)])
        return self.ranked

    def attempt(self, name: str, objective: Objective, settings: Mapping[str, object] | None) -> TrialSummary:
        """One trial of an algorithm. Optuna proposes the settings that are not given."""
        study, number, self._began = self._open(name), len(self.trials), time.monotonic()
        if settings is not None:
            study.enqueue_trial(dict(settings))
        trial = study.ask()
        state, loss = self._outcome(name, lambda: objective(trial, number))
        summary = TrialSummary(
            number=number,
            algorithm=name,
            params=trial.params,
            score=loss,
            state=state,
            seconds=time.monotonic() - self._began,
            shard=self._shard,
        )
        self._record(study, trial, summary)
        return summary

    def carry(self, seconds: float) -> None:
        """The running trial had spent this long before a suspension."""
        self._began -= seconds

    def adopt(self, summary: TrialSummary) -> None:
        """A trial that another shard ran."""
        study = self._open(_ADOPTED)
        self._record(study, study.ask(), summary.model_copy(update={"number": len(self.trials)}))

    def warn_of_untried(self, untried: Sequence[str]) -> None:
        if untried:
            self.warnings.append(f"The budget was too short to try {', '.join(untried)}.")

    def save_model(self, outputs: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Model:
        """Write the model folder, filling in the manifest's `files`, and open it as serving would."""
        self._around.suspension.closing.set()
        write_folder(outputs / "model", manifest, files)
        return load_model(outputs / "model")

    def finish(
        self,
        outputs: Path,
        *,
        validation_loss: float,
        test: Scores,
        baseline: Scores,
        pretrained: Scores | None = None,
        members: Sequence[MemberSummary],
        diagnostics: Diagnostics,
        trained: Iterable[str] | None = None,
        warnings: Sequence[str] = (),
        paths: Mapping[str, Path] | None = None,
    ) -> TrainingResult:
        """Write all but the model. A first version passes the gate only if `test` beats `baseline`.

        `trained` are the items that the model learned from: by default, those of the training split.
        `paths` has the files that the diagnostics show, by item.
        """
        from noria_components.training.plots import draw_plots

        learned = list(self._items.train if trained is None else trained)
        write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
        with staged_folder(outputs / "plots") as folder:
            draw_plots(folder, self.trials, self._metric, diagnostics, paths)
        write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in learned))
        self.tick()
        result = TrainingResult(
            kind=self._spec.kind,
            validation_loss=validation_loss,
            test=test,
            baseline=baseline,
            pretrained=pretrained,
            members=tuple(members),
            trials=tuple(self.trials),
            train_rows=len(learned),
            test_rows=self._items.test_count,
            unlabelled_rows=self._around.unlabelled,
            seconds=self.clock.elapsed_s,
            warnings=(*warnings, *dict.fromkeys(self.warnings)),
        )
        write_leaderboard(outputs, result, self._metric)
        write_atomically(outputs / "result.json", result.model_dump_json(indent=2))
        return result

    def _of(self, contender: Contender) -> list[TrialSummary]:
        return [trial for trial in self.trials if trial.algorithm == contender.name]

    def _open(self, name: str, starts: int = 1) -> optuna.Study:
        if name not in self._studies:
            # A resumed search must not draw the same random settings again.
            seed = self.seed + len(self.trials)
            sampler = optuna.samplers.TPESampler(n_startup_trials=starts + 2, multivariate=True, seed=seed)
            self._studies[name] = optuna.create_study(
                study_name=name, storage=self._storage, sampler=sampler, load_if_exists=True
            )
        return self._studies[name]

    def _is_due(self, contender: Contender) -> bool:
        own = self._of(contender)
        latest = own[-MOST_FAILURES:]
        failing = len(latest) == MOST_FAILURES and all(one.score is None for one in latest)
        if failing or len(own) >= contender.most_trials:
            return False
        return not self.ranked or self.left_s > sum(trial.seconds for trial in own) / (len(own) or 1)

    def _outcome(self, name: str, work: Callable[[], float]) -> tuple[TrialState, float | None]:
        try:
            if math.isfinite(loss := float(work())):
                return TrialState.COMPLETE, loss
        except (Suspended, Dismissed, Refusal):
            raise
        except optuna.TrialPruned as pruned:
            return TrialState.PRUNED, pruned.loss if isinstance(pruned, Pruned) else None
        except Exception as error:
            # One algorithm's trouble with this data must not cost the others' results.
            log.warning("A trial of %s failed.", name, exc_info=True)
            self.warnings.append(f"A trial of {name} failed: {error}")
        return TrialState.FAILED, None

    def _record(self, study: optuna.Study, trial: optuna.Trial, summary: TrialSummary) -> None:
        trial.set_user_attr("summary", summary.model_dump(mode="json"))
        loss = summary.score if summary.state is TrialState.COMPLETE else None
        study.tell(trial, loss, _OPTUNA_STATES[summary.state])
        self.trials.append(summary)
        self.running_loss = None

"""The search of a kind that has its own training: one trial at a time, kept in the checkpoint."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import optuna
import pandas as pd

from noria_components.runtime import Manifest, Model, load_model
from noria_components.runtime.manifest import MANIFEST_FILE
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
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
from noria_core.errors import NoriaError, Refusal
from noria_core.files import staged_folder, write_atomically

_MOST_FAILURES = 3
_OUTPUTS_S = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contender:
    """An algorithm in the search."""

    name: str
    # From Optuna's trial and the number of its `TrialSummary`, the validation loss. `TrialPruned` gives up.
    objective: Callable[[optuna.Trial, int], float]
    starts: Sequence[Mapping[str, object]] = ({},)
    most_trials: int = 50


class Study:
    """Opening it again, for the same table and spec, goes on with the trials and the time already spent."""

    def __init__(
        self, table: Table, items: pd.DataFrame, spec: TrainingSpec, around: Surroundings, metric: str
    ) -> None:
        self._items, self._spec, self._around, self._metric = items, spec, around, metric
        # A trial may keep files here under its number. They are there again after a suspension.
        self.folder = around.checkpoint / _fingerprint(table, items, spec)
        self._storage = open_storage(self.folder / "journal.log")
        self.clock = Clock(spec.budget_s, around.started, self.folder)
        self.warnings: list[str] = []
        self._deadline, self._reported = math.inf, (-1, -1)
        ended = [
            TrialSummary(**trial.user_attrs["summary"])
            for name in optuna.get_all_study_names(self._storage)
            for trial in optuna.load_study(study_name=name, storage=self._storage).trials
            if "summary" in trial.user_attrs
        ]
        self.trials = sorted(ended, key=lambda trial: trial.number)

    @property
    def ranked(self) -> list[TrialSummary]:
        """The complete trials, the best first."""
        return sorted((one for one in self.trials if one.score is not None), key=lambda one: one.score or 0)

    @property
    def left_s(self) -> float:
        """Until the search must end. Nothing interrupts a trial, so a long one looks here and stops early."""
        return self._deadline - time.monotonic()

    def tick(self) -> None:
        """Report progress, and raise `Suspended` when asked to. Long work calls it every second or so."""
        if self._reported != (now := (len(self.trials), int(self.clock.elapsed_s))):
            self._reported = now
            self.clock.save()
            progress = Progress(
                elapsed_s=self.clock.elapsed_s,
                budget_s=self.clock.budget_s,
                metric=self._metric,
                trials=tuple(self.trials),
                best=next((trial.score for trial in self.ranked), None),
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
        if not (allowed := [one for one in contenders if not wanted or one.name in wanted]):
            names = ", ".join(one.name for one in contenders)
            raise Refusal(f"None of the algorithms that were named suits this table. Choose from: {names}.")
        self._deadline = self.clock.deadline(reserve_s + _OUTPUTS_S)
        self._around.suspension.working.set()
        studies = {one.name: self._open(one) for one in allowed}
        self.tick()
        while due := [one for one in allowed if self._is_due(one)]:
            contender = min(due, key=lambda one: sum(trial.seconds for trial in self._of(one)))
            self._try(contender, studies[contender.name])
            self.tick()
        if not self.ranked:
            raise NoriaError(" ".join(["No trial gave a model.", *self.warnings]))
        if untried := [one.name for one in allowed if not self._of(one)]:
            self.warnings.append(f"The budget was too short to try {', '.join(untried)}.")
        return self.ranked

    def save_model(self, outputs: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Model:
        """Write the model folder, filling in the manifest's `files`, and open it as serving would."""
        self._around.suspension.closing.set()
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        with staged_folder(outputs / "model") as folder:
            for name, content in files.items():
                (folder / name).write_bytes(content)
            described = manifest.model_copy(update={"files": digests})
            (folder / MANIFEST_FILE).write_text(described.model_dump_json(indent=2), encoding="utf-8")
        return load_model(outputs / "model")

    def finish(
        self,
        outputs: Path,
        *,
        validation_loss: float,
        test: Scores,
        baseline: Scores,
        members: Sequence[MemberSummary],
        diagnostics: Diagnostics,
        trained: Iterable[str] | None = None,
        warnings: Sequence[str] = (),
    ) -> TrainingResult:
        """Write all but the model. A first version passes the gate only if `test` beats `baseline`.

        `trained` are the items that the model learned from: by default, those of the training split.
        """
        from noria_components.training.plots import draw_plots

        held = self._items["split"] == "test"
        learned = list(self._items["item"][~held] if trained is None else trained)
        write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
        with staged_folder(outputs / "plots") as folder:
            draw_plots(folder, self.trials, self._metric, diagnostics)
        write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in learned))
        self.tick()
        result = TrainingResult(
            kind=self._spec.kind,
            validation_loss=validation_loss,
            test=test,
            baseline=baseline,
            members=tuple(members),
            trials=tuple(self.trials),
            train_rows=len(learned),
            test_rows=int(held.sum()),
            unlabelled_rows=0,
            seconds=self.clock.elapsed_s,
            warnings=(*warnings, *dict.fromkeys(self.warnings)),
        )
        write_leaderboard(outputs, result, self._metric)
        write_atomically(outputs / "result.json", result.model_dump_json(indent=2))
        return result

    def _of(self, contender: Contender) -> list[TrialSummary]:
        return [trial for trial in self.trials if trial.algorithm == contender.name]

    def _open(self, contender: Contender) -> optuna.Study:
        # A resumed search must not draw the same random settings again.
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=len(contender.starts) + 2,
            multivariate=True,
            seed=self._spec.seed + len(self.trials),
        )
        return optuna.create_study(
            study_name=contender.name, storage=self._storage, sampler=sampler, load_if_exists=True
        )

    def _is_due(self, contender: Contender) -> bool:
        own = self._of(contender)
        latest = own[-_MOST_FAILURES:]
        failing = len(latest) == _MOST_FAILURES and all(one.state is TrialState.FAILED for one in latest)
        if failing or len(own) >= contender.most_trials:
            return False
        return not self.ranked or self.left_s > sum(trial.seconds for trial in own) / (len(own) or 1)

    def _try(self, contender: Contender, study: optuna.Study) -> None:
        done, number, began = len(self._of(contender)), len(self.trials), time.monotonic()
        if done < len(contender.starts):
            study.enqueue_trial(dict(contender.starts[done]))
        trial, loss = study.ask(), math.nan
        try:
            loss = float(contender.objective(trial, number))
        except (Suspended, Refusal):
            raise
        except optuna.TrialPruned:
            pass
        except Exception as error:
            # One algorithm's trouble with this table must not cost the others' results.
            log.warning("A trial of %s failed.", contender.name, exc_info=True)
            self.warnings.append(f"A trial of {contender.name} failed: {error}")
        complete = math.isfinite(loss)
        summary = TrialSummary(
            number=number,
            algorithm=contender.name,
            params=trial.params,
            score=loss if complete else None,
            state=TrialState.COMPLETE if complete else TrialState.FAILED,
            seconds=time.monotonic() - began,
        )
        trial.set_user_attr("summary", summary.model_dump(mode="json"))
        study.tell(trial, summary.score, None if complete else optuna.trial.TrialState.FAIL)
        self.trials.append(summary)


def _fingerprint(table: Table, items: pd.DataFrame, spec: TrainingSpec) -> str:
    """Names the search, so that another table, split or spec never resumes from it."""
    digest = hashlib.sha256((table.digest() + spec.model_dump_json(exclude={"cache"})).encode())
    digest.update((items["split"] == "test").to_numpy().tobytes())
    return f"trials-{digest.hexdigest()[:12]}"

"""The search's checkpoint: an Optuna study per algorithm in one journal, and each complete trial's fit."""

import json
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial

from noria_components.algorithms.protocol import Algorithm, Fit, Weights
from noria_components.runtime.manifest import Output
from noria_components.training.records import Params, TrialState, TrialSummary

_STATE = optuna.trial.TrialState


@dataclass(frozen=True)
class Candidate:
    """A complete trial."""

    number: int
    algorithm: str
    params: Params
    loss: float
    fit: Fit


@dataclass(frozen=True)
class Attempt:
    """A trial under way."""

    number: int
    algorithm: str
    trial: optuna.Trial
    started: float


class Journal:
    """Opening it fails the trials that a killed run left running. One process uses it at a time."""

    def __init__(self, folder: Path, seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._folder, self._seed = folder, seed
        self._storage = JournalStorage(JournalFileBackend(str(_mended(folder / "journal.log"))))
        self._studies: dict[str, optuna.Study] = {}
        self._lock = threading.Lock()
        self._running: dict[int, Attempt] = {}
        self._next = 0
        self.trials: list[TrialSummary] = []
        self.candidates: list[Candidate] = []
        for name in optuna.get_all_study_names(self._storage):
            self._restore(optuna.load_study(study_name=name, storage=self._storage))
        self.trials.sort(key=lambda trial: trial.number)

    def begin(self, name: str, algorithm: Algorithm) -> Attempt:
        with self._lock:
            study = self._studies.get(name) or self._open(name, algorithm)
            attempt = Attempt(self._next, name, study.ask(), time.monotonic())
            attempt.trial.set_user_attr("number", attempt.number)
            self._running[attempt.number] = attempt
            self._next += 1
        return attempt

    def end(self, attempt: Attempt, candidate: Candidate | None) -> None:
        """Record a trial as complete, or without a candidate as failed. A second ending is ignored."""
        with self._lock:
            if not self._running.pop(attempt.number, None):
                return
            attempt.trial.set_user_attr("seconds", time.monotonic() - attempt.started)
            study = attempt.trial.study
            if candidate:
                _save(self._folder / f"trial-{attempt.number}.npz", candidate)
                ended = study.tell(attempt.trial, candidate.loss)
                self.candidates.append(candidate)
            else:
                ended = study.tell(attempt.trial, state=_STATE.FAIL)
            self.trials.append(_summary(attempt.algorithm, ended))

    def abandon(self) -> None:
        for attempt in list(self._running.values()):
            self.end(attempt, None)

    def _open(self, name: str, algorithm: Algorithm) -> optuna.Study:
        # A resumed search must not draw the same random settings again.
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=len(algorithm.starts) + 2, multivariate=True, seed=self._seed + self._next
        )
        study = optuna.create_study(
            study_name=name, storage=self._storage, sampler=sampler, load_if_exists=True
        )
        queued = [
            trial.system_attrs.get("fixed_params") for trial in study.trials if trial.state != _STATE.FAIL
        ]
        for params in algorithm.starts:
            if params not in queued:
                study.enqueue_trial(params)
        self._studies[name] = study
        return study

    def _restore(self, study: optuna.Study) -> None:
        for trial in study.get_trials(states=(_STATE.RUNNING,)):
            study.tell(trial.number, state=_STATE.FAIL)
        for trial in study.trials:
            if "number" not in trial.user_attrs:
                continue
            summary = _summary(study.study_name, trial)
            self.trials.append(summary)
            self._next = max(self._next, summary.number + 1)
            if summary.score is not None:
                self.candidates.append(_load(self._folder / f"trial-{summary.number}.npz", summary))


def _mended(file: Path) -> Path:
    """A killed writer can leave its lock, which Optuna waits 30 s for, and half a line, which it rejects."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_name(f"{file.name}.lock").unlink(missing_ok=True)
    with file.open("a+b") as journal:
        journal.seek(0)
        journal.truncate(journal.read().rfind(b"\n") + 1)
    return file


def _summary(algorithm: str, trial: FrozenTrial) -> TrialSummary:
    return TrialSummary(
        number=trial.user_attrs["number"],
        algorithm=algorithm,
        params=trial.params,
        score=trial.value,
        state=TrialState.FAILED if trial.value is None else TrialState.COMPLETE,
        seconds=trial.user_attrs.get("seconds", 0.0),
    )


def _save(file: Path, candidate: Candidate) -> None:
    fit, weights = candidate.fit, candidate.fit.weights
    facts = [candidate.params, fit.rounds, fit.refit_s, weights.format, weights.cost_us, dict(weights.output)]
    content = np.frombuffer(weights.content, dtype=np.uint8)
    np.savez(file, facts=json.dumps(facts), scores=fit.scores, content=content, importance=weights.importance)


def _load(file: Path, trial: TrialSummary) -> Candidate:
    with np.load(file) as saved:
        params, rounds, refit_s, format_, cost_us, output = json.loads(saved["facts"].item())
        weights = Weights(format_, saved["content"].tobytes(), Output(**output), cost_us, saved["importance"])
        fit = Fit(weights, saved["scores"], rounds, refit_s)
    return Candidate(trial.number, trial.algorithm, params, trial.score or 0.0, fit)

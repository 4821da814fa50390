"""The search's checkpoint: an Optuna study per algorithm in one journal, and the fits of the best trials."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import optuna
from optuna.distributions import distribution_to_json, json_to_distribution
from optuna.trial import FrozenTrial

from noria_components.algorithms.protocol import Algorithm
from noria_components.training.ensemble import Candidate
from noria_components.training.kept_fits import KeptFits
from noria_components.training.records import TrialState, TrialSummary
from noria_components.training.storage import open_storage
from noria_components.training.suspension import Suspended
from noria_components.training.team import Team
from noria_components.training.trial_files import Facts, Finished

_STATE = optuna.trial.TrialState
_SEEDS_PER_SHARD = 100_000

# From an algorithm's name and its own first settings, all those to enqueue.
Starts = Callable[[str, Sequence[Mapping[str, object]]], Sequence[Mapping[str, object]]]


@dataclass(frozen=True)
class Attempt:
    """A trial under way."""

    number: int
    id: str
    algorithm: str
    start: int | None
    trial: optuna.Trial
    started: float


class Journal:
    """Opening it fails the trials that a killed run left running. Each shard has its own."""

    def __init__(
        self, folder: Path, seed: int, team: Team | None = None, starts: Starts = lambda name, own: own
    ) -> None:
        self.shard, self._starts = team.seat.number if team else 0, starts
        self._fits, self._seed, self._team = KeptFits(folder), seed + _SEEDS_PER_SHARD * self.shard, team
        self._storage = open_storage(folder / "journal.log")
        self._studies: dict[str, optuna.Study] = {}
        self._sampling: set[str] = set()
        self._lock = threading.Lock()
        self._running: dict[int, Attempt] = {}
        self._starts_run: defaultdict[str, set[int | None]] = defaultdict(set)
        self._ids: set[str] = set()
        self._next, self._closed = 0, False
        self.trials: list[TrialSummary] = []
        for name in optuna.get_all_study_names(self._storage):
            self._restore(self._study(name))
        self.trials.sort(key=lambda trial: trial.number)

    @property
    def candidates(self) -> list[Candidate]:
        return self._fits.candidates

    @property
    def own_trials(self) -> list[TrialSummary]:
        return [trial for trial in self.trials if trial.shard == self.shard]

    def begin(self, name: str, algorithm: Algorithm) -> Attempt:
        with self._lock:
            if self._closed:
                raise Suspended
            trial, trial_id = self._ask(name, algorithm), secrets.token_hex(8)
            start = trial.user_attrs.get("start")
            attempt = Attempt(self._next, trial_id, name, start, trial, time.monotonic())
            trial.set_user_attr("number", attempt.number)
            self._running[attempt.number] = attempt
            self._next += 1
            if self._team and start is not None:
                self._team.claim(trial_id, name, start)
        return attempt

    def end(self, attempt: Attempt, candidate: Candidate | None, pruned: bool = False) -> None:
        """Record a trial as complete, or without a candidate as failed. A second ending is ignored."""
        with self._lock:
            if not self._running.pop(attempt.number, None):
                return
            trial, seconds = attempt.trial, time.monotonic() - attempt.started
            if candidate is None:
                trial.set_user_attr("ended", {"seconds": seconds, "shard": self.shard})
                self.trials.append(_summary(attempt.algorithm, self._fail(attempt)))
                return
            facts = self._facts(attempt, candidate, seconds, pruned)
            kept = self._fits.offer(attempt.number, Finished(facts, candidate.fit))
            trial.set_user_attr("ended", _ending(kept))
            self._note(attempt.algorithm, trial.study.tell(trial, candidate.loss))
            if self._team:
                self._team.publish(kept)

    def take_in(self, finished: Finished) -> None:
        """Add a trial that a shard has published, unless it is here already."""
        facts = finished.facts
        with self._lock:
            if facts.id in self._ids:
                return
            number, self._next = self._next, self._next + 1
            ending = _ending(self._fits.offer(number, finished))
            trial = optuna.trial.create_trial(
                value=facts.loss,
                params={name: value for name, (value, _) in facts.sampled.items()},
                distributions={name: json_to_distribution(text) for name, (_, text) in facts.sampled.items()},
                user_attrs={"number": number, "start": facts.start, "ended": ending},
            )
            self._study(facts.algorithm).add_trial(trial)
            self._note(facts.algorithm, trial)

    def abandon(self) -> None:
        for attempt in list(self._running.values()):
            self.end(attempt, None)

    def close(self) -> None:
        """Begin no more trials, and forget the running ones: they are neither failures nor results."""
        with self._lock:
            self._closed = True
            while self._running:
                _, attempt = self._running.popitem()
                attempt.trial.set_user_attr("dropped", True)
                self._fail(attempt)

    def _study(self, name: str) -> optuna.Study:
        if name not in self._studies:
            study = optuna.create_study(study_name=name, storage=self._storage, load_if_exists=True)
            self._studies[name] = study
        return self._studies[name]

    def _ask(self, name: str, algorithm: Algorithm) -> optuna.Trial:
        study, settings = self._study(name), self._starts(name, algorithm.starts)
        count = len(settings)
        if name not in self._sampling:
            self._sampling.add(name)
            # A resumed search must not draw the same random settings again.
            study.sampler = optuna.samplers.TPESampler(
                n_startup_trials=count + 2, multivariate=True, seed=self._seed + self._next
            )
        starts = self._team.open_starts(name, count) if self._team else list(range(count))
        if due := [start for start in starts if start not in self._starts_run[name]]:
            study.enqueue_trial(dict(settings[due[0]]), user_attrs={"start": due[0]})
            self._starts_run[name].add(due[0])
        return study.ask()

    def _fail(self, attempt: Attempt) -> FrozenTrial:
        if self._team and attempt.start is not None:
            self._team.free(attempt.id)
        return attempt.trial.study.tell(attempt.trial, state=_STATE.FAIL)

    def _facts(self, attempt: Attempt, candidate: Candidate, seconds: float, pruned: bool) -> Facts:
        values, distributions = attempt.trial.params, attempt.trial.distributions
        return Facts(
            id=attempt.id,
            shard=self.shard,
            algorithm=attempt.algorithm,
            start=attempt.start,
            params=candidate.params,
            sampled={name: (values[name], distribution_to_json(distributions[name])) for name in values},
            loss=candidate.loss,
            seconds=seconds,
            pruned=pruned,
        )

    def _note(self, name: str, complete: FrozenTrial) -> None:
        self._ids.add(complete.user_attrs["ended"]["id"])
        self._starts_run[name].add(complete.user_attrs.get("start"))
        self.trials.append(_summary(name, complete))

    def _restore(self, study: optuna.Study) -> None:
        name = study.study_name
        for trial in study.get_trials(states=(_STATE.RUNNING,)):
            study.tell(trial.number, state=_STATE.FAIL)
        for trial in study.trials:
            self._next = max(self._next, trial.user_attrs.get("number", -1) + 1)
            if trial.state == _STATE.WAITING:
                self._starts_run[name].add(trial.user_attrs["start"])
            elif trial.state == _STATE.COMPLETE:
                ending = trial.user_attrs["ended"]
                # A trial that has lost its fit counts as never run.
                if not ending["kept"] or self._fits.restore(trial.user_attrs["number"], ending["id"]):
                    self._note(name, trial)
            elif "number" in trial.user_attrs and "dropped" not in trial.user_attrs:
                self.trials.append(_summary(name, trial).model_copy(update={"shard": self.shard}))


def _ending(finished: Finished) -> dict[str, object]:
    return finished.facts.model_dump(include={"id", "shard", "seconds", "pruned"}) | {
        "kept": finished.fit is not None
    }


def _summary(algorithm: str, trial: FrozenTrial) -> TrialSummary:
    ending = trial.user_attrs.get("ended", {})
    # Optuna has a pruned trial as complete, since its sampler should learn from the loss like any other.
    scored = TrialState.PRUNED if ending.get("pruned") else TrialState.COMPLETE
    return TrialSummary(
        number=trial.user_attrs["number"],
        algorithm=algorithm,
        params=trial.params,
        score=trial.value,
        state=TrialState.FAILED if trial.value is None else scored,
        seconds=ending.get("seconds", 0.0),
        shard=ending.get("shard", 0),
    )

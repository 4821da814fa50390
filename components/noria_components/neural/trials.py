"""Runs one trial of a network or a plain candidate, and keeps the weights that may still win."""

import math
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import optuna
import torch
from safetensors.torch import load_file

from noria_components.neural.candidates import Candidate, Network, Plain
from noria_components.neural.crew import Crew
from noria_components.neural.ledger import Entry, Ledger, Role
from noria_components.neural.loop import BEST_FILE, STATE_FILE, Loop
from noria_components.neural.pruning import is_weak
from noria_components.training.records import TrialState, TrialSummary
from noria_components.training.study import Pruned, Study
from noria_components.training.suspension import Suspended
from noria_core.errors import NoriaError

_BETWEEN_SAVES_S = 30.0
_MOST_SAVING = 0.02  # Of the time.
_TIMED_STEPS = 4


@dataclass(frozen=True)
class Bench:
    """What the trials of one shard share."""

    study: Study
    ledger: Ledger
    crew: Crew
    device: torch.device
    tick: Callable[[], None]
    on_saved: Callable[[], None]


class Trials:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._study, self._ledger = bench, bench.study, bench.ledger

    def ranked(self, candidates: Sequence[Candidate]) -> list[TrialSummary]:
        """Those that a model can be made of, the best first."""
        plain = {one.name: isinstance(one, Plain) for one in candidates}
        own = [trial for trial in self._study.ranked if trial.algorithm in plain]
        return [trial for trial in own if plain[trial.algorithm] or self.weights(trial.number).exists()]

    def closing_s(self, networks: Mapping[str, Network]) -> float:
        """What would follow the search, if the leading network won it."""
        for trial in self.ranked(list(networks.values())):
            return (
                networks[trial.algorithm].course.closing_checks * self._ledger.entries[trial.number].check_s
            )
        return 0.0

    def weights(self, number: int) -> Path:
        entry = self._ledger.entries[number]
        return self._bench.crew.weights(entry.id) if entry.foreign else self._folder(entry) / BEST_FILE

    def judge(self, plain: Plain, entry: Entry) -> None:
        self._ledger.add(entry)
        self._study.attempt(plain.name, lambda trial, _: plain.judge(trial), plain.starts[entry.start])

    def train(self, network: Network, entry: Entry, rivals: Sequence[Candidate], deadline: float) -> None:
        crew = self._bench.crew
        self._ledger.add(entry)
        crew.claim(entry.id, entry.name, entry.start)
        settings = network.starts[entry.start] if entry.params is None and entry.start >= 0 else entry.params
        try:
            summary = self._study.attempt(
                network.name,
                lambda trial, number: self._loss(network, trial, number, rivals, deadline),
                settings,
            )
        except Suspended:
            crew.free(entry.id)
            raise
        best = next((trial.number for trial in self.ranked([network])), None)
        if crew.seat.number:
            crew.hand_in(entry, summary, self.weights(summary.number) if best == summary.number else None)
        (self._folder(entry) / STATE_FILE).unlink(missing_ok=True)
        for number, other in enumerate(self._ledger.entries):
            if other.name == network.name and number != best:
                shutil.rmtree(self._folder(other), ignore_errors=True)
        self._bench.on_saved()

    def adopt(self) -> None:
        """Take in what the helpers have finished."""
        for ended in self._bench.crew.handed_in({entry.id for entry in self._ledger.entries}):
            self._ledger.add(ended.entry.model_copy(update={"foreign": True}))
            self._study.adopt(ended.summary)

    def _folder(self, entry: Entry) -> Path:
        return self._study.folder / entry.id

    def _loss(
        self, network: Network, trial: optuna.Trial, number: int, rivals: Sequence[Candidate], deadline: float
    ) -> float:
        entry, seed = self._ledger.entries[number], self._study.seed + number
        torch.manual_seed(seed)
        learner = network.make(trial)
        entry.params = trial.params
        self._ledger.save()
        if entry.parent is not None:
            learner.network.load_state_dict(load_file(self.weights(entry.parent)))
        course = network.course
        if entry.seconds:
            course = replace(course, seconds=min(course.seconds, entry.seconds), checks=1)
        loop = Loop(learner, course, self._bench.device, seed, self._folder(entry))
        self._study.carry(loop.position.spent_s)
        if entry.parent is not None and not loop.position.step:
            loop.position.check_s = self._ledger.entries[entry.parent].check_s
        is_whole = entry.role is Role.WHOLE
        least = course.least_epochs if is_whole and self.ranked(rivals) else 0
        self._follow(loop, deadline, least, self._curves(rivals) if is_whole else [])
        if math.isinf(loop.best):
            raise NoriaError("its loss was no number at any checkpoint.")
        entry.curve, entry.check_s = loop.position.curve, loop.position.check_s
        self._ledger.save()
        return loop.best

    def _curves(self, rivals: Sequence[Candidate]) -> list[dict[int, float]]:
        names = {one.name for one in rivals}
        return [
            entry.curve
            for entry, trial in zip(self._ledger.entries, self._study.trials, strict=False)
            if entry.name in names and entry.role is Role.WHOLE and entry.curve
            if trial.state is TrialState.COMPLETE
        ]

    def _follow(
        self, loop: Loop, deadline: float, least_epochs: float, rivals: Sequence[dict[int, float]]
    ) -> None:
        next_save, checks = time.monotonic() + _BETWEEN_SAVES_S, len(loop.position.curve)
        for position in loop.run(deadline):
            if position.step == _TIMED_STEPS and loop.affordable_epochs < least_epochs:
                raise Pruned(None)
            if checks < len(position.curve):
                checks, self._study.running_loss = len(position.curve), loop.best
                if position.share < 1 - 1e-6 and is_weak(position.curve, rivals):
                    raise Pruned(loop.best)
            if time.monotonic() >= next_save:
                next_save = max(_BETWEEN_SAVES_S, self._save(loop) / _MOST_SAVING) + time.monotonic()
            try:
                self._bench.tick()
            except Suspended:
                self._save(loop)
                raise

    def _save(self, loop: Loop) -> float:
        began = time.monotonic()
        loop.save()
        self._study.clock.save()
        self._bench.on_saved()
        return time.monotonic() - began

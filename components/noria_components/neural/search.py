"""The search of a kind for images or sound, from its candidates to the finished outputs."""

import hashlib
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from optuna.trial import FixedTrial
from safetensors.torch import load_file

from noria_components.labels.answers import dump_answer
from noria_components.neural.candidates import Candidate, Network, Plain, Winner
from noria_components.neural.crew import Crew
from noria_components.neural.devices import choose_device
from noria_components.neural.learner import Course, Learner
from noria_components.neural.ledger import Entry, Ledger
from noria_components.neural.loading import batches, steps_in_epoch
from noria_components.neural.samples import Sample
from noria_components.neural.stepper import Stepper
from noria_components.neural.trials import Bench, Trials
from noria_components.neural.turns import Turns, was_too_slow
from noria_components.neural.weights import Weights, find_weights
from noria_components.runtime import Manifest, Model
from noria_components.training.records import Diagnostics, MemberSummary, Scores, TrainingResult, TrainingSpec
from noria_components.training.study import OUTPUTS_S, Items, Study
from noria_components.training.surroundings import Surroundings
from noria_components.training.team import Dismissed, Seat
from noria_core.errors import NoriaError

_TRAVEL_S, _TRAVEL_SHARE = 3.0, 0.02  # A helper ends this much sooner, for its weights to reach shard 0.
_LOOK_S = 0.2
_TIMED_STEPS = 3


class Search:
    """After a suspension the kind's training runs again from its start, and finished trials are skipped."""

    def __init__(
        self, samples: Sequence[Sample], spec: TrainingSpec, around: Surroundings, metric: str
    ) -> None:
        self._samples, self._around = samples, around
        self._study = study = Study(_items(samples), spec, around, metric)
        self.folder, self.clock, self.warnings = study.folder, study.clock, study.warnings
        self.device = choose_device()
        self._crew = Crew(around.seat or Seat(study.folder / "shared", 0, 1), study.folder.name)
        self.helping = bool(self._crew.seat.number)
        self._ledger = Ledger(study.folder, len(study.trials))
        self._bench = Bench(study, self._ledger, self._crew, self.device, self.tick, around.on_saved)
        self._trials = Trials(self._bench)
        self._networks: dict[str, Network] = {}
        self._calls = 0

    @property
    def left_s(self) -> float:
        """Of the budget."""
        left_s = self.clock.budget_s - self.clock.elapsed_s
        if not self.helping:
            return left_s
        return min(left_s, self._crew.leader_left_s) - _TRAVEL_S - _TRAVEL_SHARE * self.clock.budget_s

    def tick(self) -> None:
        """Long work calls it every second or so. It raises when the work is to stop."""
        self._study.tick()
        if self.helping and self._crew.dismissed:
            raise Dismissed

    def weights(self, name: str) -> Weights:
        """A download is outside the budget."""
        weights = find_weights(name, self.clock.stopped)
        self.warnings += [weights.warning] if weights.warning else []
        return weights

    def epoch_seconds(self, learner: Learner) -> float:
        """Measured by a few steps that change no weight, though they move the statistics of batch norm."""
        stepper, moments = Stepper(learner, Course(1), self.device), []
        with closing(batches(learner, self.device, 0, 0)) as stream:
            for step in range(1 + _TIMED_STEPS):
                stepper.step(next(stream), step, 0.0)
                moments.append(time.monotonic())
        return (moments[-1] - moments[0]) / _TIMED_STEPS * steps_in_epoch(learner)

    def run(self, candidates: Sequence[Candidate], reserve_s: float = 0.0, screening: float = 0.0) -> Winner:
        """The best of these, when `reserve_s` of the budget is left. One trial completes in any case.

        The networks' first starts share `screening` of the time, and the leader goes on with the rest.
        """
        networks = {one.name: one for one in candidates if isinstance(one, Network)}
        self._networks |= networks
        self._calls += 1
        self._around.suspension.working.set()
        if not self.helping:
            self._crew.announce(self.left_s)
        self.tick()
        for plain in (one for one in candidates if isinstance(one, Plain)):
            self._judge(plain)
        deadline = time.monotonic() + self.left_s - reserve_s - OUTPUTS_S
        if networks:
            self._train(networks, candidates, deadline, screening)
        if not (ranked := self._trials.ranked(candidates)):
            if self.helping:
                raise Dismissed
            raise NoriaError(" ".join(["No trial gave a model.", *dict.fromkeys(self.warnings)]))
        best = ranked[0]
        return Winner(
            best.algorithm, best.params, best.score or 0.0, best.number, best.algorithm not in networks
        )

    def restore(self, winner: Winner) -> Learner:
        """A network's learner with its best checkpoint, on the CPU, ready to be exported."""
        learner = self._networks[winner.algorithm].make(FixedTrial(winner.params))
        learner.network.load_state_dict(load_file(self._trials.weights(winner.number)))
        learner.network.cpu().eval()
        return learner

    def save_model(self, outputs: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Model:
        self._crew.dismiss()
        return self._study.save_model(outputs, manifest, files)

    def finish(
        self,
        outputs: Path,
        winners: Sequence[Winner],
        *,
        test: Scores,
        baseline: Scores,
        pretrained: Scores | None = None,
        diagnostics: Diagnostics,
        trained: Iterable[str] | None = None,
        warnings: Sequence[str] = (),
    ) -> TrainingResult:
        """As `Study.finish`. The last winner's loss stands for the whole model."""
        self._crew.dismiss()
        trials, shown = self._study.trials, {one.item for one in diagnostics.mistakes}
        tried = {trial.algorithm for trial in trials if not was_too_slow(trial)}
        self._study.warn_of_untried([name for name in self._networks if name not in tried])
        return self._study.finish(
            outputs,
            validation_loss=winners[-1].loss,
            test=test,
            baseline=baseline,
            pretrained=pretrained,
            members=[MemberSummary(algorithm=one.algorithm, weight=1, trial=one.number) for one in winners],
            diagnostics=diagnostics,
            trained=trained,
            warnings=warnings,
            paths={sample.item: sample.path for sample in self._samples if sample.item in shown},
        )

    def _judge(self, plain: Plain) -> None:
        done = {entry.start for entry in self._ledger.entries if entry.name == plain.name}
        for start in sorted(set(range(len(plain.starts))) - done):
            self._trials.judge(plain, Entry(name=plain.name, start=start))
            self.tick()

    def _train(
        self, networks: Mapping[str, Network], rivals: Sequence[Candidate], deadline: float, screening: float
    ) -> None:
        if entry := self._ledger.unfinished:
            if entry.call > self._calls and self._trials.ranked(rivals):
                return
            if entry.name in networks:
                self._trials.train(networks[entry.name], entry, rivals, deadline)
        turns = Turns(self._bench, list(networks.values()), screening * max(0, deadline - time.monotonic()))
        while True:
            self._gather()
            left_s = deadline - self._trials.closing_s(networks) - time.monotonic()
            if not (entry := turns.next(left_s, self._trials.ranked(rivals))):
                break
            entry.call = self._calls
            self._trials.train(networks[entry.name], entry, rivals, deadline)
        if not self.helping:
            self._await_helpers(networks, deadline - self._trials.closing_s(networks))

    def _gather(self) -> None:
        if not self.helping:
            self._trials.adopt()
        self.tick()

    def _await_helpers(self, networks: Mapping[str, Network], deadline: float) -> None:
        """For the trials that run now. A helper that was killed frees nothing, so patience has a limit."""
        awaited = self._crew.running(networks)
        longest_s = max(
            (one.seconds for one in self._study.trials if one.algorithm in networks), default=math.inf
        )
        deadline = min(deadline, time.monotonic() + _TRAVEL_S + 3 * longest_s)
        while time.monotonic() < deadline:
            if not (awaited & self._crew.running(networks)) - {entry.id for entry in self._ledger.entries}:
                return
            time.sleep(_LOOK_S)
            self._gather()


def _items(samples: Sequence[Sample]) -> Items:
    digest = hashlib.sha256()
    for one in samples:
        digest.update(
            f"{one.item} {one.path.name} {one.group} {one.is_test} {dump_answer(one.marks)}\n".encode()
        )
    learnt = [one.item for one in samples if not one.is_test]
    return Items(digest.hexdigest(), learnt, len(samples) - len(learnt))

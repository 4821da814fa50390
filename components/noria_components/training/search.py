"""Spends the budget on trials. They run in threads, so one that overruns can be left behind."""

import logging
import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from threadpoolctl import threadpool_limits

from noria_components.algorithms.protocol import Alarm, Algorithm, Data, Weights
from noria_components.training.courses import noted_fit, noted_refit
from noria_components.training.ensemble import Candidate
from noria_components.training.journal import Journal
from noria_components.training.judge import Judge
from noria_components.training.ladder import Ladder
from noria_components.training.plan import Plan
from noria_components.training.records import TrialState
from noria_components.training.suspension import YIELD_S, Suspended
from noria_components.training.team import Dismissed
from noria_core.errors import NoriaError
from noria_core.extensions import load_extension

TRIAL_SHARE = 0.3
# For each shard, and for all together. Only the helpers stop at the second.
_MOST_TRIALS, _MOST_OF_ALL = 150, 1000
_MOST_FAILURES = 3
_FIRST_TRIAL_S = 0.5
_SHORTEST_TRIAL_S = 0.2
_IMPORT_S = 3.0
_GRACE_S = 0.3
_TICK_S = 0.1
_SWITCH_S = 0.0002

log = logging.getLogger(__name__)


class Search:
    """Call `run`, then `refit`. Both end by the deadline, except that the first trial always finishes.

    `tick` may raise `Suspended`, after which running trials get a moment, or `Dismissed`.
    """

    def __init__(self, names: Sequence[str], plan: Plan, journal: Journal, judge: Judge) -> None:
        self._names, self._data, self._journal = names, plan.data, journal
        self._workers, self._deadline = plan.workers, plan.deadline
        self._span_s = max(0.0, plan.deadline - time.monotonic())
        self._most_trials, self._algorithms = plan.most_trials or _MOST_TRIALS, dict(plan.algorithms)
        self._ladder = Ladder(plan.data, plan.samples, judge)
        self._resumed = bool(journal.candidates)
        self._choosing, self._importing = threading.Lock(), threading.Lock()
        self._busy: Counter[str] = Counter()
        self._failures: dict[str, list[Exception]] = {name: [] for name in names}
        self._over = self._yielding = False

    @property
    def warnings(self) -> list[str]:
        tried = {candidate.algorithm for candidate in self._journal.candidates}
        failed = {name: errors[0] for name, errors in self._failures.items() if errors}
        warnings = [f"A trial of {name} failed: {error}" for name, error in failed.items()]
        if untried := [name for name in self._names if name not in tried and name not in failed]:
            listed = " and ".join(filter(None, (", ".join(untried[:-1]), untried[-1])))
            warnings.append(f"The budget was too short to try {listed}.")
        if all(trial.state is not TrialState.COMPLETE for trial in self._journal.trials) and tried:
            warnings.append(
                "The budget was too short for any trial to learn from more than a sample of the rows."
            )
        return warnings

    def run(self, tick: Callable[[], None]) -> None:
        # A trial needs the interpreter after every native call. While another thread imports a library,
        # it would wait the usual 5 ms each time.
        usual_switch_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_S)
        # A matrix product would otherwise take the other trials' cores.
        limits = threadpool_limits(self._data.threads, "blas")
        pool = ThreadPoolExecutor(self._workers)
        workers = [pool.submit(self._work) for _ in range(self._workers)]
        try:
            while wait(workers, _TICK_S).not_done:
                tick()
                if self._journal.candidates and self._left_s() < -_GRACE_S:
                    break
        except (Suspended, Dismissed) as stop:
            self._yielding = True
            wait(workers, YIELD_S if isinstance(stop, Suspended) else 0)
            # Before the alarms go off, or what they cut short would pass for results.
            self._journal.close()
            raise
        finally:
            self._over = True
            sys.setswitchinterval(usual_switch_s)
            limits.restore_original_limits()
            pool.shutdown(wait=False)
            self._journal.abandon()
        for worker in workers:
            if worker.done():
                worker.result()
        if not self._journal.candidates:
            raise NoriaError(" ".join(["No trial gave a model.", *self.warnings]))

    def refit(self, candidates: Sequence[Candidate], tick: Callable[[], None]) -> list[Weights]:
        """Fit each on all training rows, in order. One that runs out of time keeps its trial's weights."""
        if self._resumed:
            # Starting again may have used up the time that was kept for this.
            self._deadline = max(self._deadline, time.monotonic() + self._refit_s(candidates) + _IMPORT_S)
        pool = ThreadPoolExecutor(self._workers)
        refits = [pool.submit(self._refit, candidate) for candidate in candidates]
        try:
            while wait(refits, _TICK_S).not_done and time.monotonic() < self._deadline + _GRACE_S:
                tick()
            return [
                refit.result() if refit.done() else candidate.fit.weights
                for refit, candidate in zip(refits, candidates, strict=True)
            ]
        finally:
            self._deadline = -math.inf
            pool.shutdown(wait=False)

    @property
    def _stopping(self) -> bool:
        return self._over or self._yielding

    def _refit(self, candidate: Candidate) -> Weights:
        fit = candidate.fit
        if not fit.refit_s or time.monotonic() + fit.refit_s / 2 > self._deadline:
            return fit.weights
        algorithm = self._algorithm(candidate.algorithm)
        return noted_refit(
            algorithm, candidate.params, self._data, fit, lambda: time.monotonic() > self._deadline
        )

    def _work(self) -> None:
        while name := self._choose():
            try:
                self._try(name)
            except Exception as error:
                # One algorithm's trouble with this table must not cost the others' results.
                if not self._stopping:
                    log.warning("A trial of %s failed.", name, exc_info=True)
                    self._failures[name].append(error)
            finally:
                with self._choosing:
                    self._busy[name] -= 1

    def _try(self, name: str) -> None:
        algorithm = self._algorithm(name)
        if self._stopping or (self._journal.candidates and self._left_s() < _SHORTEST_TRIAL_S):
            return
        attempt, candidate, pruned = self._journal.begin(name, algorithm), None, False
        try:
            params = algorithm.suggest(attempt.trial, self._data)
            climb = self._ladder.climb(
                lambda data, share: noted_fit(algorithm, params, self._with_best(data), self._alarm(share)),
                lambda: 0.0 if self._stopping else self._left_s(),
            )
            candidate, pruned = Candidate(attempt.number, name, params, climb.loss, climb.fit), climb.pruned
        finally:
            self._journal.end(attempt, candidate, pruned)

    def _with_best(self, data: Data) -> Data:
        candidates = self._journal.candidates
        return (
            replace(data, to_beat=data.loss(candidates[0].fit.scores, data.held_out)) if candidates else data
        )

    def _alarm(self, share: float) -> Alarm:
        """For a trial on this share of the rows. It is judged by what it can do in its share of the time."""
        allowed_s = min(self._left_s(), max(1.0, TRIAL_SHARE * self._span_s * share))
        deadline = time.monotonic() + (
            allowed_s if self._journal.candidates else max(allowed_s, _FIRST_TRIAL_S)
        )
        return lambda: self._over or time.monotonic() > deadline

    def _algorithm(self, name: str) -> Algorithm:
        if name not in self._algorithms:
            # The libraries share dependencies, and importing one from two threads can fail.
            with self._importing:
                self._algorithms.setdefault(name, load_extension("algorithms", name)())
        return self._algorithms[name]

    def _choose(self) -> str | None:
        with self._choosing:
            names = [name for name in self._names if len(self._failures[name]) < _MOST_FAILURES]
            if self._journal.candidates or self._busy.total():
                names = [name for name in names if self._has_time_for(name)]
            if self._stopping or not names:
                return None
            name = min(names, key=self._turn)
            self._busy[name] += 1
            return name

    def _has_time_for(self, name: str) -> bool:
        own = self._journal.own_trials
        if len(own) >= self._most_trials:
            return False
        if self._journal.shard and len(self._journal.trials) >= _MOST_OF_ALL:
            return False
        seconds = [trial.seconds for trial in own if trial.algorithm == name]
        if len(seconds) + self._busy[name] >= getattr(self._algorithms.get(name), "most_trials", math.inf):
            return False
        needed_s = min(seconds, default=0.0) / 2 if name in self._algorithms else _IMPORT_S
        return self._left_s() > max(_SHORTEST_TRIAL_S, needed_s)

    def _turn(self, name: str) -> tuple[bool, float]:
        """Each algorithm once, then the one that has had least time, weighed by how well it does.

        The turns and the time are this shard's own, and the losses are everyone's.
        """
        own = [trial for trial in self._journal.own_trials if trial.algorithm == name]
        seconds = [trial.seconds for trial in own]
        losses = [candidate.loss for candidate in self._journal.candidates if candidate.algorithm == name]
        if not losses or all(trial.score is None for trial in own):
            return bool(self._busy[name] or self._failures[name]), math.inf if self._busy[name] else 0.0
        best = min(candidate.loss for candidate in self._journal.candidates)
        behind = (min(losses) - best) / abs(best) if best else 0.0
        spent_s = sum(seconds) * (1 + self._busy[name] / len(seconds))
        return True, spent_s * (1 + min(60 * behind, 5))

    def _left_s(self) -> float:
        """Time for trials: what remains after setting some aside to refit the best of them."""
        best = sorted(self._journal.candidates, key=lambda candidate: candidate.loss)[:3]
        reserve_s = self._refit_s(best) + 0.02 * self._span_s
        return self._deadline - min(reserve_s, TRIAL_SHARE * self._span_s) - time.monotonic()

    def _refit_s(self, candidates: Sequence[Candidate]) -> float:
        refits = [candidate.fit.refit_s for candidate in candidates]
        return 1.3 * max(sum(refits) / self._workers, *refits, 0.0)

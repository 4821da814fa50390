"""Replaying jobs through a policy, which is told neither their durations nor who comes next."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from noria_core.errors import NoriaError
from noria_core.nodes.resources import WHOLE, Ask, Card, Machine
from noria_plugins.scheduler.deciding.ageing import LONGEST_S
from noria_plugins.scheduler.decision import Claim, Policy, Snapshot
from noria_plugins.simulator.records import GPUS_OF_A_NODE, TracedJob

PREEMPTION_S = 60
"""What a victim must run again."""
_TICK_S = 1800
"""Claims age, so while any waits the policy is asked at least this often."""
_MOST_PASSES = 100


@dataclass(frozen=True)
class Queueing:
    mean_completion_s: float
    p99_completion_s: float
    mean_wait_s: float
    max_wait_s: float
    utilisation_pct: float
    preemptions: int
    jobs: int


def replay(jobs: Sequence[TracedJob], nodes: int, policy: Policy) -> Queueing:
    return _Replay(sorted(jobs, key=lambda job: job.submitted_s), nodes, policy).run()


class _Replay:
    def __init__(self, jobs: Sequence[TracedJob], nodes: int, policy: Policy) -> None:
        cards = tuple(Card(number, "GPU", 1) for number in range(GPUS_OF_A_NODE))
        self._machines = [Machine(str(number), 0, 0, cards=cards) for number in range(nodes)]
        self._jobs, self._policy = jobs, policy
        self._coming = deque(_claim(number, job) for number, job in enumerate(jobs))
        self._waiting: dict[int, Claim] = {}
        self._running: dict[int, Claim] = {}
        self._ends: dict[int, float] = {}
        self._work_s = [job.duration_s for job in jobs]
        self._now = jobs[0].submitted_s
        self._completions: list[float] = []
        self._waits: list[float] = []
        self._gpu_s = 0.0
        self._preemptions = 0

    def run(self) -> Queueing:
        while self._coming or self._waiting or self._running:
            self._advance()
            # A victim frees its GPUs at once, so the pass that grants them follows in the same instant.
            for _ in range(_MOST_PASSES):
                if not (self._waiting and self._pass()):
                    break
            else:
                raise NoriaError("The policy keeps preempting while no time passes.")
        period = (
            self._jobs[-1].submitted_s - self._jobs[0].submitted_s or self._now - self._jobs[0].submitted_s
        )
        return Queueing(
            mean_completion_s=fmean(self._completions),
            p99_completion_s=sorted(self._completions)[-(-99 * len(self._jobs) // 100) - 1],
            mean_wait_s=fmean(self._waits),
            max_wait_s=max(self._waits),
            utilisation_pct=100 * self._gpu_s / (period * GPUS_OF_A_NODE * len(self._machines) or 1),
            preemptions=self._preemptions,
            jobs=len(self._jobs),
        )

    def _advance(self) -> None:
        event = min(
            min(self._ends.values(), default=math.inf), self._coming[0].arrived if self._coming else math.inf
        )
        if (
            event == math.inf
            and self._now - max(claim.since for claim in self._waiting.values()) > 100 * LONGEST_S
        ):
            raise NoriaError("The policy leaves jobs waiting on an empty cluster.")
        self._now = min(event, self._now + _TICK_S) if self._waiting else event
        for number in [number for number, end in self._ends.items() if end <= self._now]:
            claim = self._stop(number)
            self._completions.append(self._now - claim.arrived)
            self._waits.append(claim.waited_s)
        while self._coming and self._coming[0].arrived <= self._now:
            claim = self._coming.popleft()
            self._waiting[claim.id] = claim

    def _pass(self) -> bool:
        """Whether it preempted."""
        snapshot = Snapshot(self._machines, list(self._waiting.values()), list(self._running.values()))
        decision = self._policy.decide(snapshot, self._now)
        for number, places in decision.grants.items():
            claim = self._running[number] = self._waiting.pop(number)
            claim.waited_s += self._now - claim.since
            claim.places, claim.since = places, self._now
            self._ends[number] = self._now + self._work_s[number] - claim.held_s
        for number in decision.preempt:
            self._waiting[number] = self._stop(number)
            self._work_s[number] += PREEMPTION_S
            self._preemptions += 1
        return bool(decision.preempt)

    def _stop(self, number: int) -> Claim:
        claim = self._running.pop(number)
        del self._ends[number]
        first, last = self._jobs[0].submitted_s, self._jobs[-1].submitted_s
        # If all were submitted at once, utilisation is over the whole run.
        counted_until = min(self._now, last) if last > first else self._now
        self._gpu_s += max(counted_until - claim.since, 0) * self._jobs[number].gpus
        claim.held_s += self._now - claim.since
        claim.places, claim.since = (), self._now
        return claim


def _claim(number: int, job: TracedJob) -> Claim:
    ask = Ask(0, 0, gpus=min(job.gpus, GPUS_OF_A_NODE), gpu_milli=WHOLE)
    nodes = max(-(-job.gpus // GPUS_OF_A_NODE), 1)
    return Claim(number, ask, job.submitted_s, fewest=nodes, most=nodes, since=job.submitted_s)

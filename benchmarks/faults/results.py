"""What the drill has seen so far."""

import statistics
import time
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from benchmarks.faults.plan import MAIN_VICTIMS, Fault, Step
from benchmarks.figures import Figure, at_least, at_most


class Breach(StrEnum):
    STUCK = "flows that did not end"
    UNEXPLAINED = "failures without a reason"
    LOST = "acknowledged things lost"
    DOUBLED = "things doubled"
    LEAKED = "slots and processes leaked"
    UNSOUND = "findings that `noria verify --mend` left"
    UNANSWERED = "calls not answered while the gateway ran"


class Stuck(Exception):
    """The flow cannot go on."""


@dataclass
class Results:
    faults: list[Fault] = field(default_factory=list)
    delays_s: list[float] = field(default_factory=list)
    """From each fault to the end of its step."""
    breaches: list[tuple[Breach, str]] = field(default_factory=list)
    flows: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """The reasons of the runs that failed, and were started again."""
    mended: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    """The model of each call that was answered."""
    began: float = field(default_factory=time.monotonic)

    def say(self, line: str) -> None:
        print(f"{time.monotonic() - self.began:6.0f} s  {len(self.faults):3} faults  {line}", flush=True)

    def breach(self, kind: Breach, what: str) -> None:
        self.breaches.append((kind, what))
        self.say(f"BREACH, {kind}: {what}")

    def figures(self, count: int) -> list[Figure]:
        pairs = {(one.main_victim, one.step) for one in self.faults if one.main_victim in MAIN_VICTIMS}
        breaches, delays = Counter(kind for kind, _ in self.breaches), self.delays_s or [0]
        victims = sorted(Counter(one.victim for one in self.faults).items())
        return [
            at_least("faults", len(self.faults), count),
            *(Figure(f"of them, {victim}", times) for victim, times in victims),
            Figure(f"pairs of a main victim and a step, of {len(MAIN_VICTIMS) * len(Step)}", len(pairs)),
            Figure("flows finished and checked", len(self.flows)),
            Figure("runs that failed, and were started again", len(self.failures)),
            Figure("findings that `noria verify --mend` mended", len(self.mended)),
            Figure("calls answered", len(self.answers)),
            *(at_most(str(kind), breaches[kind], 0) for kind in Breach),
            Figure("from a fault to the end of its step, median, s", statistics.median(delays)),
            Figure("from a fault to the end of its step, longest, s", max(delays)),
            Figure("the whole drill, s", time.monotonic() - self.began),
        ]

"""Runs flows on one installation, with a fault in each of their steps."""

import random
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import psutil

from benchmarks.faults import killing
from benchmarks.faults.audit import audit
from benchmarks.faults.caller import Caller
from benchmarks.faults.flow import VOTES, Flow, hire_annotators
from benchmarks.faults.installation import Installation
from benchmarks.faults.plan import ALL, DATABASE, DISK, Fault, Plan, Step
from benchmarks.faults.progress import Phase, Progress, airflows_database
from benchmarks.faults.results import Results, Stuck
from noria_core.settings import Service

_OUTAGE_S = 5
# A fault comes at a random moment of this span, from its step's start. It halves when the step was quicker.
_SPANS_S = dict.fromkeys(Step, 1.0) | {
    Step.VOTE: 0.1,
    Step.TRAIN: 4.0,
    Step.REGISTER: 2.0,
    Step.PUBLISH: 2.5,
    Step.PUBLISH_BY_HAND: 2.0,
}


class Drill:
    def __init__(self, where: Installation, plan: Plan, seed: int, scratch: Path, results: Results) -> None:
        self._where, self._scratch, self._results = where, scratch, results
        self._chance, self._spans_s = random.Random(f"{seed} {where.name}"), dict(_SPANS_S)
        impossible = {DISK, DATABASE} - set(where.outages)
        self._plan = {step: [one for one in plan.get(step, ()) if one not in impossible] for step in Step}
        self._annotators, self._airflow = hire_annotators(where), airflows_database(where.settings)
        self.flows: list[Flow] = []
        self._caller = Caller(where, self.flows, results)
        self.struck: Counter[Step] = Counter()

    def run_flow(self, most_faults: int) -> None:
        """The steps that have had fewest faults get one."""
        due = [step for step in self._chance.sample(list(Step), len(Step)) if self._plan[step]]
        due = sorted(due, key=self.struck.__getitem__)[:most_faults]
        name = f"{self._where.name}-{len(self.flows) + 1}"
        flow = Flow(self._where, name, self._annotators, self._results)
        progress = Progress(flow, self._airflow, self._chance.choice([0, 0, *range(VOTES - 4)]))
        with self._caller.calling():
            flow.start(self._scratch)
            for step in Step:
                progress.begin(step)
                struck_at = self._disturb(progress, step) if step in due else None
                progress.reach(step, Phase.AFTER)
                if struck_at:
                    self._results.delays_s.append(time.monotonic() - struck_at)
        audit([*self.flows, flow], self._scratch, self._results)
        self.flows.append(flow)
        self._results.flows.append(name)
        self._results.say(f"{name} is checked")

    def _disturb(self, progress: Progress, step: Step) -> float | None:
        """A fault counts only if its step runs at that moment. Else it keeps its turn for the next flow."""
        progress.reach(step, Phase.DURING)
        if progress.phase(step) is not Phase.DURING:
            return None
        time.sleep(self._chance.uniform(0, self._spans_s[step]))
        for fault in (Fault(victim, step) for victim in self._plan[step]):
            outage = self._where.outages.get(fault.victim)
            found = [] if outage else killing.processes_of(self._where, fault, self._chance)
            if progress.phase(step) is not Phase.DURING:
                self._spans_s[step] /= 2
                return None
            if outage or found:
                struck_at = time.monotonic()
                self._note(fault)
                self._strike(fault, found)
                return struck_at
        return None

    def _note(self, fault: Fault) -> None:
        self._plan[fault.step].remove(fault.victim)
        self.struck[fault.step] += 1
        self._results.faults.append(fault)
        self._results.say(f"{self._where.name}: {fault.victim} during {fault.step}")

    def _strike(self, fault: Fault, found: list[psutil.Process]) -> None:
        if outage := self._where.outages.get(fault.victim):
            with outage():
                return time.sleep(_OUTAGE_S)
        with self._caller.gateway_dying() if fault.victim in (ALL, Service.GATEWAY) else nullcontext():
            killing.kill(self._where, fault, found)
        return start(self._where) if fault.victim == ALL else None


def start(where: Installation) -> None:
    if (started := where.noria("up")).returncode:
        raise Stuck(f"`noria up` failed: {started.stderr}")

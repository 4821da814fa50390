"""Runs flows on one installation, with a fault in each of their steps."""

import random
import time
from collections import Counter
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.faults import killing
from benchmarks.faults.audit import audit
from benchmarks.faults.caller import Caller
from benchmarks.faults.flow import PATIENCE_S, VOTES, Flow, hire_annotators
from benchmarks.faults.installation import Installation
from benchmarks.faults.plan import ALL, DATABASE, DISK, EVERY_TRY, Fault, Plan, Step, owed
from benchmarks.faults.progress import Phase, Progress, airflows_database
from benchmarks.faults.results import Results, Stuck
from noria_core.settings import Service

_OUTAGE_S = 5
# A fault comes at a random moment of this span, from its step's start. A flow without faults measures the
# spans, but for voting's, which begins at a random vote. One shrinks when its step was over too soon.
_SHRINKING = 0.75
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
        self._owed = {
            step: [one for one in owed(plan.get(step, [])) if one not in impossible] for step in Step
        }
        self._annotators, self._airflow = hire_annotators(where), airflows_database(where.settings)
        self.flows: list[Flow] = []
        self._caller = Caller(where, self.flows, results)
        self.struck: Counter[Step] = Counter()

    def run_flow(self, most_faults: int) -> None:
        """With no fault to spend, it times the steps."""
        due = self._due(most_faults)
        name = f"{self._where.name}-{len(self.flows) + 1}"
        flow = Flow(self._where, name, self._annotators, self._results)
        progress = Progress(flow, self._airflow, self._chance.choice([0, 0, *range(VOTES - 4)]))
        with self._caller.calling():
            flow.start(self._scratch)
            for step in Step:
                progress.begin(step)
                progress.reach(step, Phase.DURING)
                if not most_faults and step is not Step.VOTE:
                    self._spans_s[step] = progress.watch(step, PATIENCE_S)
                struck_at = self._disturb(progress, step, due[step]) if step in due else None
                progress.reach(step, Phase.AFTER)
                if struck_at:
                    self._results.delays_s.append(time.monotonic() - struck_at)
        audit([*self.flows, flow], self._scratch, self._results)
        self.flows.append(flow)
        self._results.flows.append(name)
        self._results.say(f"{name} is checked")

    def _due(self, most_faults: int) -> Plan:
        """The steps that have had fewest faults get one. Enough are kept for the victims still owed."""
        due, spare = {}, most_faults - sum(map(len, self._owed.values()))
        for step in sorted(self._chance.sample(list(Step), len(Step)), key=self.struck.__getitem__):
            if self._owed[step]:
                due[step] = self._owed[step]
            elif self._plan[step] and spare > 0:
                due[step], spare = self._plan[step], spare - 1
        return dict(islice(due.items(), most_faults))

    def _disturb(self, progress: Progress, step: Step, victims: list[str]) -> float | None:
        """A fault counts only if its step runs at that moment. Else it keeps its turn for the next flow."""
        if progress.phase(step) is not Phase.DURING:
            return None
        passed = progress.watch(step, self._chance.uniform(0, self._spans_s[step]))
        for fault in (Fault(victim, step) for victim in victims):
            outage = self._where.outages.get(fault.victim)
            found = [] if outage else killing.processes_of(self._where, fault, self._chance)
            if progress.phase(step) is not Phase.DURING:
                self._spans_s[step] = _SHRINKING * passed
                return None
            if outage or found:
                struck_at = time.monotonic()
                self._note(fault, passed)
                self._strike(fault, found)
                if fault.victim == EVERY_TRY:
                    self._exhaust(progress, fault)
                return struck_at
        return None

    def _note(self, fault: Fault, passed: float) -> None:
        for victims in (self._plan[fault.step], self._owed[fault.step]):
            if fault.victim in victims:
                victims.remove(fault.victim)
        self.struck[fault.step] += 1
        self._results.faults.append(fault)
        self._results.say(f"{self._where.name}: {fault.victim} during {fault.step}, after {passed:.1f} s")

    def _exhaust(self, progress: Progress, fault: Fault) -> None:
        progress.exhaust(
            fault.step, lambda: self._strike(fault, killing.processes_of(self._where, fault, self._chance))
        )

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

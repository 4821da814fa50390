"""A cluster that obeys a policy, with stops that take time, and checks every decision."""

from collections import Counter
from dataclasses import replace

from noria_core.nodes.resources import Ask, Card, Machine, Place
from noria_plugins.scheduler.decision import Claim, Quota, Snapshot

HOUR = 3600
NOW = 1_000_000.0


def node(name="a", gpus=0, cores=8, level=0, model="T4", card_mb=16_000, foreign_mb=0):
    cards = tuple(Card(number, model, card_mb, foreign_mb) for number in range(gpus))
    return Machine(name, cores * 1000, 64_000, 100_000, cards, level)


def ask(gpus=0, cores=1, **more):
    share = {"gpus": max(int(gpus), 1), "gpu_milli": int(min(gpus, 1) * 1000)} if gpus else {}
    return Ask(**{"cpu_milli": cores * 1000, "memory_mb": 1000, **share, **more})


def waits(number, wanted, waited=0, **more):
    return Claim(number, wanted, NOW - waited, since=NOW - waited, **more)


def runs(number, wanted, *places, ran=1000, **more):
    """A place is a node's name, followed by the numbers of the cards."""
    held = tuple(Place(name, tuple((card, wanted.gpu_milli) for card in cards)) for name, *cards in places)
    return Claim(number, wanted, NOW - ran, places=held, since=NOW - ran, **more)


class World:
    def __init__(self, policy, machines, quotas=None, stop_s=0):
        self.policy, self.machines, self.quotas, self.stop_s = policy, machines, quotas or {}, stop_s
        self.now = NOW
        self.waiting, self.running, self.work_s, self.leaves_at = {}, {}, {}, {}
        self.started, self.finished, self.preempted = {}, {}, []

    def submit(self, claim, work_s):
        self.waiting[claim.id] = replace(claim, arrived=self.now, since=self.now)
        self.work_s[claim.id] = work_s

    def run_for(self, seconds, tick_s=HOUR):
        end = self.now + seconds
        while True:
            self.decide()
            if self.now >= end or not (self.waiting or self.running):
                self.now = end
                return
            self.now = min(end, self.now + tick_s, *self.leaves_at.values())
            for number in [number for number, at in self.leaves_at.items() if at <= self.now]:
                self._leave(number)

    def decide(self):
        waiting, running = list(self.waiting.values()), list(self.running.values())
        decision = self.policy.decide(Snapshot(self.machines, waiting, running, (), self.quotas), self.now)
        assert sorted([*decision.grants, *decision.reasons]) == sorted(self.waiting)
        assert decision.short <= set(decision.reasons)
        for number, why in decision.preempt.items():
            victim = self.running[number]
            assert not victim.stopping
            victim.stopping = True
            self.leaves_at[number] = min(self.leaves_at[number], self.now + self.stop_s)
            self.preempted.append((number, why))
        for number, places in decision.grants.items():
            self._start(self.waiting.pop(number), places)
        for claim in [claim for claim in self.waiting.values() if not claim.patient]:
            del self.waiting[claim.id], self.work_s[claim.id]
        self._check_capacity()
        self._check_limits()

    def _start(self, claim, places):
        assert claim.fewest <= len(places) <= claim.most
        for place in places:
            self._check_place(claim, place)
        waited_s = claim.waited_s + self.now - claim.since
        self.running[claim.id] = replace(claim, places=places, since=self.now, waited_s=waited_s)
        self.leaves_at[claim.id] = self.now + self.work_s[claim.id]
        self.started.setdefault(claim.id, self.now - claim.arrived)

    def _leave(self, number):
        claim = self.running.pop(number)
        del self.leaves_at[number]
        ran = self.now - claim.since
        if ran >= self.work_s[number]:
            self.finished[number] = self.now - claim.arrived
            return
        self.work_s[number] -= ran if claim.checkpoints else 0
        self.waiting[number] = replace(
            claim, places=(), stopping=False, since=self.now, held_s=claim.held_s + ran
        )

    def _check_place(self, claim, place):
        [machine] = [machine for machine in self.machines if machine.name == place.node]
        assert machine.level >= claim.ask.level
        assert claim.only is None or machine.name in claim.only
        assert len(dict(place.shares)) == len(place.shares) == claim.ask.gpus
        for number, milli in place.shares:
            card = machine.cards[number]
            assert claim.ask.gpu_model in card.model
            assert milli >= claim.ask.gpu_milli
            assert milli * card.memory_mb >= claim.ask.gpu_memory_mb * 1000

    def _check_capacity(self):
        for machine in self.machines:
            here = [
                (c.ask, place)
                for c in self.running.values()
                for place in c.places
                if place.node == machine.name
            ]
            for resource in ("cpu_milli", "memory_mb", "disk_mb"):
                assert sum(getattr(wanted, resource) for wanted, _ in here) <= getattr(machine, resource)
            for card in machine.cards:
                shares = [
                    milli for _, place in here for number, milli in place.shares if number == card.number
                ]
                foreign = 1000 * card.foreign_mb / card.memory_mb
                assert sum(shares) + (0 if len(shares) <= 1 and foreign <= 100 else foreign) <= 1000

    def _check_limits(self):
        gpus, cores = Counter(), Counter()
        for claim in self.running.values():
            gpus[claim.workspace] += sum(milli for place in claim.places for _, milli in place.shares)
            cores[claim.workspace] += claim.ask.cpu_milli * len(claim.places)
        for workspace in gpus:
            quota = self.quotas.get(workspace, Quota())
            assert quota.most_gpu_milli is None or gpus[workspace] <= quota.most_gpu_milli
            assert quota.most_cpu_milli is None or cores[workspace] <= quota.most_cpu_milli

"""Keeping room for the first claims that cannot start, and lending it to those that cannot delay them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from noria_core.nodes.resources import Ask, Place
from noria_plugins.scheduler.deciding.ledger import NOTHING
from noria_plugins.scheduler.deciding.node import Node, Want
from noria_plugins.scheduler.deciding.preemption import Rules
from noria_plugins.scheduler.deciding.room import Room
from noria_plugins.scheduler.deciding.standing import Standing
from noria_plugins.scheduler.deciding.target import Tenants, earliest_start, nearest_places
from noria_plugins.scheduler.deciding.victims import Trial

MOST = 4
"""Each is for a claim of another shape. Claims of one shape follow each other."""


class Reservation:
    """Its places are worked out only when somebody might take them."""

    def __init__(self, rules: Rules, trial: Trial, tenants: Callable[[], Tenants], now: float) -> None:
        self.rules, self.trial = rules, trial
        self._tenants, self._now = tenants, now
        self.kept = False

    def lends_to(self, other: Standing) -> bool:
        claim = other.claim
        if self.rules.could_send_away(other):
            return True
        return claim.time_limit_s is not None and claim.time_limit_s - claim.held_s <= self._certain_wait_s

    @cached_property
    def places(self) -> list[Place]:
        return nearest_places(self.trial, self._tenants)

    @cached_property
    def parts(self) -> list[tuple[Ask, Place]]:
        return list(_parts(self.trial, self.places, self._tenants()))

    @cached_property
    def _certain_wait_s(self) -> float:
        return earliest_start(self.trial, self.places, self._tenants(), self._now) - self._now


class Reservations:
    def __init__(self, room: Room) -> None:
        self._room = room
        self.held: dict[tuple[Want, int], Reservation] = {}
        self.first_of: dict[str, Rules] = {}
        """By workspace with a limit, its first claim that cannot start."""

    def has_place_for(self, want: Want, copies: int) -> bool:
        return len(self.held) < MOST and (want, copies) not in self.held

    def add(self, reservation: Reservation) -> None:
        trial = reservation.trial
        self.held[trial.want, trial.claimant.claim.fewest] = reservation

    def arrange_for(self, standing: Standing) -> tuple[bool, ...]:
        """Keep from this claim the room that it may not borrow."""
        for reservation in self.held.values():
            self._keep(reservation, not reservation.lends_to(standing))
        return tuple([reservation.kept for reservation in self.held.values()])

    def keep_all(self, kept: bool = True) -> None:
        for reservation in self.held.values():
            self._keep(reservation, kept)

    def bars(self, standing: Standing) -> bool:
        """Whether it would take what a claim ahead of it needs under their workspace's limit."""
        first = self.first_of.get(standing.claim.workspace)
        if first is None or first.could_send_away(standing):
            return False
        account = standing.account
        used = account.used.plus(account.spare).plus(first.claimant.demand)
        return account.past_limit(standing.demand, used) != NOTHING

    def are_in_the_way(self, want: Want, copies: int) -> bool:
        nodes: dict[str, Node] = {}
        for reservation in self.held.values():
            # A gang's first places are those with the most free.
            for ask, place in reservation.parts[:8] if reservation.kept else ():
                if place.node not in nodes:
                    nodes[place.node] = self._room.nodes[place.node].copy()
                nodes[place.node].take(ask, place, -1)
        return sum(node.copies(want, copies) for node in nodes.values()) >= copies

    def _keep(self, reservation: Reservation, kept: bool) -> None:
        if reservation.kept != kept:
            reservation.kept = kept
            for ask, place in reservation.parts:
                (self._room.take if kept else self._room.give)(ask, (place,))


def _parts(trial: Trial, places: Sequence[Place], tenants: Tenants) -> Iterator[tuple[Ask, Place]]:
    """The cores, memory and disk that come free together with the cards need no keeping."""
    ask = trial.want.ask
    counted: set[tuple[Standing, Place]] = set()
    for place in places:
        cpu, memory, disk = ask.cpu_milli, ask.memory_mb, ask.disk_mb
        node = trial.plan.room.nodes[place.node]
        free = dict(zip(node.left, node.free(), strict=True))
        busy = {number for number, milli in place.shares if free[number] < milli}
        for tenant in tenants.get(place.node, ()) if busy and (cpu or memory or disk) else ():
            if tenant not in counted and any(number in busy for number, _ in tenant[1].shares):
                counted.add(tenant)
                theirs = tenant[0].claim.ask
                cpu, memory, disk = cpu - theirs.cpu_milli, memory - theirs.memory_mb, disk - theirs.disk_mb
        yield Ask(max(cpu, 0), max(memory, 0), max(disk, 0)), place

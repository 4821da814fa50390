"""The decision as it is being made, and the room that it leaves."""

from functools import cached_property

from noria_core.nodes.resources import WHOLE, Ask
from noria_plugins.scheduler.deciding.ledger import NOTHING, Amount, Ledger, amount_of
from noria_plugins.scheduler.deciding.node import Node, Want
from noria_plugins.scheduler.deciding.placement import Placement
from noria_plugins.scheduler.deciding.reasons import Stop, Wait
from noria_plugins.scheduler.deciding.room import Places, Room
from noria_plugins.scheduler.decision import Claim, Decision, Snapshot

_NOT_SHORT = frozenset((Wait.LIMIT, Wait.STOPPING, Wait.SPARE))


class Plan:
    """`room` and `ledger` are as they will be when every claim that is stopping has gone.

    Claims are placed there, in order. One whose places are not free yet keeps them, so that nobody behind
    it takes them, and no more victims are picked for it.
    """

    def __init__(self, snapshot: Snapshot, placement: Placement) -> None:
        self.decision = Decision()
        self.room = Room.empty(snapshot.machines, placement)
        self.ledger = Ledger(snapshot.machines, snapshot.quotas)
        self.stopping: set[int] = set()
        self._today: dict[str, Node] = {}
        """The nodes on which something is stopping, as they are now."""
        self._leaving: dict[str, Amount] = {}
        self._pending: list[Claim] = []
        self._elastic: list[Claim] = []
        self._machines = snapshot.machines
        self._hopeless: dict[tuple[Ask, frozenset[str] | None, int], Wait | None] = {}
        for ask, place in snapshot.others:
            self.room.take(ask, (place,))
        for claim in snapshot.running:
            self.shift(claim, claim.places, 1)
        for claim in snapshot.running:
            if claim.stopping:
                self._release(claim)

    def want(self, claim: Claim, copies: int | None = None) -> Want:
        ask, account = claim.ask, self.ledger[claim.workspace]
        most = account.quota.most_gpu_milli
        if most is None or not ask.gpu_memory_mb or not ask.gpus:
            return Want(ask, claim.only)
        left = max(most - account.used.gpu - account.spare.gpu, 0) // (copies or claim.fewest)
        return Want(ask, claim.only, min(max(left, self.ledger.demand(ask, 1).gpu) // ask.gpus, WHOLE))

    def allows(self, claim: Claim, copies: int) -> bool:
        """Whether its workspace's limit does."""
        account = self.ledger[claim.workspace]
        return not account.limited or account.past_limit(self.ledger.demand(claim.ask, copies)) == NOTHING

    def hopeless(self, claim: Claim) -> Wait | None:
        """What would keep it waiting even if nothing ran."""
        account, case = self.ledger[claim.workspace], (claim.ask, claim.only, claim.fewest)
        if case not in self._hopeless:
            self._hopeless[case] = self._lacks_when_empty(Want(claim.ask, claim.only), claim.fewest)
        too_large = account.past_limit(self.ledger.demand(claim.ask, claim.fewest), NOTHING) != NOTHING
        return self._hopeless[case] or (Wait.LIMIT if too_large else None)

    @cached_property
    def empty(self) -> Room:
        return Room.empty(self._machines, self.room.placement)

    def _lacks_when_empty(self, want: Want, copies: int) -> Wait | None:
        if self.empty.holds(want, copies):
            return None
        return Wait.FOREIGN if want.ask.gpus and self._unshared.holds(want, copies) else Wait.NO_NODE

    @cached_property
    def _unshared(self) -> Room:
        machines = [
            machine._replace(cards=tuple(card._replace(foreign_mb=0) for card in machine.cards))
            for machine in self._machines
        ]
        return Room.empty(machines, self.room.placement)

    def find(self, claim: Claim) -> Places | Wait:
        """Take from `room` the fewest places that it runs on."""
        if not self.allows(claim, claim.fewest):
            return Wait.LIMIT
        return self.room.settle(self.want(claim), claim.fewest, claim.fewest)

    def shift(self, claim: Claim, places: Places, times: int) -> None:
        """Book the places in both `room` and `ledger`, or with -1 take them out."""
        (self.room.take if times > 0 else self.room.give)(claim.ask, places)
        self.ledger[claim.workspace].book(claim, places, times)

    def wait(self, claim: Claim, why: Wait) -> None:
        why = Wait.SPARE if claim.spare and not claim.grows else why
        self.decision.reasons[claim.id] = str(why)
        if why in _NOT_SHORT or not claim.patient:
            self.decision.short.discard(claim.id)
        else:
            self.decision.short.add(claim.id)

    def start(self, claim: Claim) -> Wait | None:
        """Grant the fewest places that it runs on, or say why not."""
        places = self.find(claim)
        if isinstance(places, Wait):
            return places
        if claim.most > claim.fewest:
            self._elastic.append(claim)
        if self._grant(claim, places):
            return None
        self._pending.append(claim)
        if claim.patient:
            self.ledger[claim.workspace].book(claim, places)
        else:
            self.room.give(claim.ask, places)
        return Wait.STOPPING

    @property
    def has_more_to_give(self) -> bool:
        return bool(self._pending or self._elastic)

    def give_the_rest(self) -> None:
        """Give what is left to those who wait for a stop, and then to elastic claims that start."""
        for node in self._today.values():
            self.room.narrow(node)
        for claim in self._pending:
            if self.allows(claim, claim.fewest) and self._add(claim, claim.fewest, claim.fewest):
                del self.decision.reasons[claim.id]
        for claim in self._elastic:
            if claim.id in self.decision.grants:
                self.widen(claim)

    def widen(self, claim: Claim) -> None:
        """Give an elastic claim that starts as many more places as there are."""
        if more := self.more_allowed(claim, claim.most - claim.fewest):
            self._add(claim, 1, more)

    def more_allowed(self, claim: Claim, most: int) -> int:
        account = self.ledger[claim.workspace]
        used = account.used.plus(account.spare).plus(self._leaving.get(claim.workspace, NOTHING))
        while most and account.past_limit(self.ledger.demand(claim.ask, most), used) != NOTHING:
            most -= 1
        return most

    def preempt(self, victim: Claim, why: Stop) -> None:
        self.decision.preempt[victim.id] = why.value
        self._release(victim)

    def _add(self, claim: Claim, fewest: int, most: int) -> bool:
        places = self.room.settle(self.want(claim, most), fewest, most)
        if isinstance(places, Wait):
            return False
        if not (granted := self._grant(claim, places)):
            self.room.give(claim.ask, places)
        return granted

    def _grant(self, claim: Claim, places: Places) -> bool:
        """Unless a claim that is stopping still holds the places, or the room under the limit."""
        account = self.ledger[claim.workspace]
        if account.limited and (leaving := self._leaving.get(claim.workspace)):
            used = account.used.plus(account.spare).plus(leaving)
            if account.past_limit(amount_of(claim.ask, places), used) != NOTHING:
                return False
        if self._today and not self._take_today(claim.ask, places):
            return False
        account.book(claim, places)
        self.decision.grants[claim.id] = self.decision.grants.get(claim.id, ()) + places
        return True

    def _take_today(self, ask: Ask, places: Places) -> bool:
        nodes = {place.node: self._today[place.node].copy() for place in places if place.node in self._today}
        for place in places:
            if node := nodes.get(place.node):
                if not node.holds(ask, place):
                    return False
                node.take(ask, place)
        self._today |= nodes
        return True

    def _release(self, claim: Claim) -> None:
        self.stopping.add(claim.id)
        for place in claim.places:
            if place.node not in self._today and (node := self.room.nodes.get(place.node)):
                self._today[place.node] = node.copy()
        self.shift(claim, claim.places, -1)
        leaving = self._leaving.get(claim.workspace, NOTHING)
        self._leaving[claim.workspace] = leaving.plus(amount_of(claim.ask, claim.places))

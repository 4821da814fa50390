"""Finding the fewest, most expendable claims whose going makes room."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter

from noria_plugins.scheduler.deciding.ageing import OVERDUE
from noria_plugins.scheduler.deciding.ledger import NOTHING, Account, Ledger, amount_of
from noria_plugins.scheduler.deciding.node import Node
from noria_plugins.scheduler.deciding.plan import Plan
from noria_plugins.scheduler.deciding.reasons import Stop
from noria_plugins.scheduler.deciding.standing import Key, Standing, key_of


def by_expendability(running: Iterable[Standing], ledger: Ledger) -> list[Standing]:
    ranked = sorted(running, key=key_of)
    if len(ledger) > 1:
        _weigh(ranked)
    ranked.reverse()
    return sorted(ranked, key=_harm)


def _weigh(ranked: list[Standing]) -> None:
    """A quota covers its workspace's best claims, as far as it goes, and first those that would lose work."""
    lines: defaultdict[Account, list[Standing]] = defaultdict(list)
    for standing in sorted(ranked, key=attrgetter("claim.checkpoints")):
        if not standing.claim.spare:
            lines[standing.account].append(standing)
    for account, line in lines.items():
        used = covered = NOTHING
        for standing in line:
            claim = standing.claim
            standing.share_without = account.share(used)
            exact = len(claim.places) == claim.fewest and not claim.ask.gpu_memory_mb
            used = used.plus(standing.demand if exact else amount_of(claim.ask, claim.places))
            # An elastic claim is covered if the fewest of its shards are.
            if account.has_quota and account.covers(standing.demand, covered):
                standing.covered, covered = True, covered.plus(standing.demand)


def _harm(standing: Standing) -> Key:
    claim = standing.claim
    if claim.spare or claim.checkpoints:
        return (not claim.spare, claim.priority, -standing.share_without)
    # The latest to start has the least to lose.
    return (2, claim.priority, -claim.since)


class Trial:
    """The cluster as it would be, for one claim that waits, without some of those that run."""

    def __init__(self, plan: Plan, claimant: Standing) -> None:
        claim = claimant.claim
        self.plan, self.claimant = plan, claimant
        self.want = plan.want(claim)
        self.gone: dict[Standing, Stop] = {}
        self.steps = 0
        """A measure of the work done."""
        self._nodes: dict[str, Node] = {}
        self._copies: dict[str, int] = {}
        self._room = 0
        self._freed = NOTHING
        if claim.fewest > 1 or not plan.allows(claim, 1):
            for name, node in plan.room.nodes.items():
                self._count(name, node)
            self.steps += 2 * len(self._copies)

    def node(self, name: str) -> Node:
        return self._nodes.get(name) or self.plan.room.nodes[name]

    def search(self, running: Iterable[Standing], cause: Callable[[Standing], Stop | None]) -> bool:
        """Remove victims until the claim fits, then put back those that it can do without."""
        fewest, stopping = self.claimant.claim.fewest, self.plan.stopping
        for victim in running:
            self.steps += 1
            if victim.claim.id not in stopping and (why := cause(victim)):
                self.gone[victim] = why
                self._shift(victim, -1)
                if self._room >= fewest and self._fits():
                    self._spare_the_needless()
                    return self._stays_ahead()
        return False

    def _spare_the_needless(self) -> None:
        useful = {name for name, copies in self._copies.items() if copies}
        account = self.claimant.account
        self.gone = {
            victim: why
            for victim, why in self.gone.items()
            if (victim.account is account and account.limited)
            or any(place.node in useful for place in victim.claim.places)
        }
        for victim in list(reversed(self.gone)):
            self._shift(victim, 1)
            if self._fits():
                del self.gone[victim]
            else:
                self._shift(victim, -1)

    def _stays_ahead(self) -> bool:
        """A claim that must borrow queues behind its own workspace's claims that need not."""
        account = self.claimant.account
        own = [victim for victim in self.gone if victim.account is account and not victim.claim.spare]
        used = account.used
        for victim in own:
            used = used.plus(amount_of(victim.claim.ask, victim.claim.places), -1)
        if self.claimant.age == OVERDUE or account.covers(self.claimant.demand, used):
            return True
        return not any(account.covers(victim.demand, used) for victim in own)

    def _fits(self) -> bool:
        account = self.claimant.account
        if self._room < self.claimant.claim.fewest:
            return False
        used = account.used.plus(account.spare).plus(self._freed, -1)
        return account.past_limit(self.claimant.demand, used) == NOTHING

    def _shift(self, victim: Standing, times: int) -> None:
        ask, places = victim.claim.ask, victim.claim.places
        for place in places:
            node = self._nodes.get(place.node)
            if node is None and place.node in self.plan.room.nodes:
                node = self._nodes[place.node] = self.plan.room.nodes[place.node].copy()
            if node:
                node.take(ask, place, times)
                self._count(place.node, node)
        self.steps += 5 * len(places)
        if victim.account is self.claimant.account and victim.account.limited:
            self._freed = self._freed.plus(amount_of(ask, places), -times)

    def _count(self, name: str, node: Node) -> None:
        copies = node.copies(self.want, self.claimant.claim.fewest)
        self._room += copies - self._copies.get(name, 0)
        self._copies[name] = copies

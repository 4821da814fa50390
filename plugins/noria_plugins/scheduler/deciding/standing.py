"""Where a claim stands against the others."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from noria_plugins.scheduler.deciding.ageing import DUE, FRESH, OVERDUE, TURN_S, Ageing, held_s, waited_s
from noria_plugins.scheduler.deciding.ledger import Ledger
from noria_plugins.scheduler.decision import Claim

Key = tuple[float, ...]


@dataclass(frozen=True)
class Aim:
    """What sets one policy apart from another."""

    cost: Callable[[float, float], float]
    """From a claim's size and the seconds that it has run. The cheapest goes first."""
    margin: float | None
    """A claim may preempt one that costs this many times as much. With None, none is ever due."""


class Standing:
    __slots__ = ("account", "age", "claim", "cost", "covered", "demand", "key", "share_without")

    def __init__(self, claim: Claim, aim: Aim, ledger: Ledger, ageing: Ageing, now: float) -> None:
        waited, held = waited_s(claim, now), held_s(claim, now)
        self.claim = claim
        self.account = ledger[claim.workspace]
        self.demand, size = ledger.measure(claim.ask, claim.fewest)
        self.cost = aim.cost(size, held)
        self.age = ageing.age(claim, waited, held)
        if self.age == DUE and aim.margin is None:
            self.age = FRESH
        # Without the head start, two claims that have waited as long would swap at every pass.
        owed = waited + TURN_S if claim.places else waited
        self.key: Key = (
            claim.spare,
            -owed if self.age == OVERDUE else 0,
            -claim.priority,
            -owed if self.age == DUE else 0,
            # Work without GPUs must not take the cores that an idle GPU needs.
            not claim.ask.gpus,
            self.cost,
            claim.arrived,
            claim.id,
        )
        """The order within a workspace."""
        self.covered = False
        """By its workspace's quota."""
        self.share_without = 0.0
        """For one that runs: its workspace's share, counting only the claims that are ahead of it."""


key_of: Callable[[Standing], Key] = attrgetter("key")

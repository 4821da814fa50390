"""What is free on one node."""

from collections.abc import Callable
from typing import NamedTuple

from noria_core.nodes.fit import is_of_model, share_milli
from noria_core.nodes.resources import DESKTOP_MILLI, WHOLE, Ask, Card, Machine, Place

NEVER = WHOLE + 1


class Want(NamedTuple):
    """All that decides where a shard may go."""

    ask: Ask
    only: frozenset[str] | None = None
    widest: int = WHOLE
    """The largest share of a card that its workspace's limit leaves."""

    @property
    def by_card(self) -> bool:
        """Whether it takes more than a count of idle cards to tell if it fits."""
        ask = self.ask
        return bool(ask.gpu_milli < WHOLE or ask.gpu_model or ask.gpu_memory_mb)

    def of(self, card: Card) -> int:
        """The share that it takes of this card, or NEVER."""
        ask = self.ask
        if not (ask.gpu_model or ask.gpu_memory_mb):
            return ask.gpu_milli or 1
        share = share_milli(card, ask)
        usable = ask.gpu_memory_mb <= max(card.memory_mb - card.foreign_mb, 0) and is_of_model(card, ask)
        return share if usable and share <= self.widest else NEVER

    def accepts(self, machine: Machine) -> bool:
        return machine.level >= self.ask.level and (self.only is None or machine.name in self.only)


class Node:
    """An amount goes below zero when room is kept for a claim that waits, or when the node has shrunk."""

    __slots__ = ("_desktops", "cpu", "disk", "left", "machine", "memory")

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.cpu, self.memory, self.disk = machine.cpu_milli, machine.memory_mb, machine.disk_mb
        self.left = {
            card.number: WHOLE + -card.foreign_mb * WHOLE // card.memory_mb for card in machine.cards
        }
        self._desktops = {n: left for n, left in self.left.items() if WHOLE - DESKTOP_MILLI <= left < WHOLE}

    def copy(self) -> "Node":
        twin = object.__new__(Node)
        twin.machine, twin._desktops, twin.left = self.machine, self._desktops, self.left.copy()
        twin.cpu, twin.memory, twin.disk = self.cpu, self.memory, self.disk
        return twin

    def take(self, ask: Ask, place: Place, times: int = 1) -> None:
        """`times` is -1 to give it back."""
        self.cpu -= ask.cpu_milli * times
        self.memory -= ask.memory_mb * times
        self.disk -= ask.disk_mb * times
        for number, milli in place.shares:
            # A card may have been set aside under a running shard.
            if number in self.left:
                self.left[number] -= milli * times

    def narrow(self, other: "Node") -> None:
        """Keep only what is free in both views of this node."""
        self.cpu, self.memory = min(self.cpu, other.cpu), min(self.memory, other.memory)
        self.disk = min(self.disk, other.disk)
        self.left = {number: min(left, other.left[number]) for number, left in self.left.items()}

    def free(self) -> list[int]:
        """Of each card, in the machine's order."""
        if self._desktops:
            return [WHOLE if self._desktops.get(n) == left else max(left, 0) for n, left in self.left.items()]
        return [left if left > 0 else 0 for left in self.left.values()]

    def copies(self, want: Want, most: int) -> int:
        """How many shards fit at once, up to `most`."""
        ask = want.ask
        for has, asked in ((self.cpu, ask.cpu_milli), (self.memory, ask.memory_mb), (self.disk, ask.disk_mb)):
            if asked and has < asked * most:
                most = has // asked
        if most <= 0 or not want.accepts(self.machine):
            return 0
        if not ask.gpus:
            return most
        if not want.by_card:
            return min(most, self.free().count(WHOLE) // ask.gpus)
        seats = [
            max(left // want.of(card), free >= want.of(card))
            for card, left, free in zip(self.machine.cards, self.left.values(), self.free(), strict=True)
            if free
        ]
        most = min(most, sum(seats) // ask.gpus)
        # A shard's cards all differ, so no card serves it twice.
        while ask.gpus > 1 and most and sum(min(seat, most) for seat in seats) < most * ask.gpus:
            most -= 1
        return most

    def holds(self, ask: Ask, place: Place) -> bool:
        free = dict(zip(self.left, self.free(), strict=True))
        amounts = ((self.cpu, ask.cpu_milli), (self.memory, ask.memory_mb), (self.disk, ask.disk_mb))
        return all(has >= asked for has, asked in amounts if asked) and all(
            free[number] >= milli for number, milli in place.shares
        )

    def place(self, want: Want, card_cost: Callable[[int, int], float]) -> Place:
        """For a shard that fits. `card_cost` ranks a card by what is free on it and the share taken."""
        gpus = want.ask.gpus
        if not gpus:
            return Place(self.machine.name)
        if not want.by_card:
            idle = [
                (number, WHOLE) for number, free in zip(self.left, self.free(), strict=True) if free == WHOLE
            ]
            return Place(self.machine.name, tuple(idle[:gpus]))
        cards = [
            # Shares of several cards go on the emptiest, or a gang that fits could be left without.
            (card_cost(free, share) if gpus == 1 else -(free // share), card.number, share)
            for card, free in zip(self.machine.cards, self.free(), strict=True)
            if free and free >= (share := want.of(card))
        ]
        return Place(self.machine.name, tuple(sorted([card[1:] for card in sorted(cards)[:gpus]])))

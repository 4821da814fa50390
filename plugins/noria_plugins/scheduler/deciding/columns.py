"""What is free on every node, as arrays, so that one search of a large cluster takes microseconds."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noria_core.nodes.fit import is_of_model
from noria_core.nodes.resources import WHOLE, Ask
from noria_plugins.scheduler.deciding.node import NEVER, Node, Want
from noria_plugins.scheduler.deciding.reasons import Wait

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Options(NamedTuple):
    """Where a shard fits, in the order of the nodes. A share of one card has a row for each card."""

    nodes: Numbers
    gpu_milli: Numbers | int
    card_free: Numbers | None = None


def _numbers(values: Sequence[int]) -> Numbers:
    return np.array(values, dtype=np.int64)


def _without_twins(free: list[int]) -> list[int]:
    """To a shard that asks for a mere fraction, all of a node's idle cards are as good as the first."""
    if WHOLE not in free:
        return free
    distinct = [0 if card == WHOLE else card for card in free]
    distinct[free.index(WHOLE)] = WHOLE
    return distinct


class Columns:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = nodes
        self.cpu = _numbers([node.cpu for node in nodes])
        self.memory = _numbers([node.memory for node in nodes])
        self.disk = _numbers([node.disk for node in nodes])
        self.level = _numbers([node.machine.level for node in nodes])
        self.levels_differ = len({node.machine.level for node in nodes}) > 1
        free = [node.free() for node in nodes]
        self.gpu = _numbers([sum(cards) for cards in free])
        self._whole = _numbers([cards.count(WHOLE) for cards in free])
        self._card_free = _numbers([card for cards in free for card in cards])
        self._distinct = _numbers([card for cards in free for card in _without_twins(cards)])
        self._first_card = list(accumulate(map(len, free), initial=0))
        self._card_node = np.repeat(np.arange(len(nodes)), _numbers([len(cards) for cards in free]))
        self._models: dict[str, Mask] = {}
        self._named: dict[frozenset[str], Mask] = {}

    def refresh(self, index: int) -> None:
        node = self._nodes[index]
        self.cpu[index], self.memory[index], self.disk[index] = node.cpu, node.memory, node.disk
        if free := node.free():
            self.gpu[index], self._whole[index] = sum(free), free.count(WHOLE)
            cards = slice(self._first_card[index], self._first_card[index + 1])
            self._card_free[cards], self._distinct[cards] = free, _without_twins(free)

    def options(self, want: Want) -> Options | Wait:
        """Or what is short."""
        ask = want.ask
        allowed = self._allowed(want)
        if ask.gpus and want.by_card:
            return self._on_cards(want, allowed)
        fits = self._whole >= ask.gpus
        if allowed is not None:
            fits &= allowed
        short = self._narrow(fits, ask)
        return short or Options(fits.nonzero()[0], ask.gpus * WHOLE)

    def most_copies(self, want: Want, options: Options, most: int) -> int:
        """No more shards than this fit at once."""
        ask = want.ask
        copies = np.zeros(len(self._nodes), np.int64)
        copies[options.nodes] = most
        for has, asked in ((self.cpu, ask.cpu_milli), (self.memory, ask.memory_mb), (self.disk, ask.disk_mb)):
            if asked:
                np.minimum(copies, has // asked, out=copies)
        if ask.gpus and want.by_card:
            cards = self._card_free.nonzero()[0]
            seats = self._card_free[cards] // self._shares(want, cards)
            shards = np.bincount(self._card_node[cards], seats, len(copies)).astype(np.int64) // ask.gpus
            np.minimum(copies, shards, out=copies)
        elif ask.gpus:
            np.minimum(copies, self._whole // ask.gpus, out=copies)
        return int(copies.clip(0).sum())

    def _on_cards(self, want: Want, allowed: Mask | None) -> Options | Wait:
        ask = want.ask
        choosy = ask.gpu_model or ask.gpu_memory_mb
        shares: Numbers | int = ask.gpu_milli or 1
        cards = ((self._card_free if choosy or ask.gpus > 1 else self._distinct) >= shares).nonzero()[0]
        if not len(cards):
            return Wait.GPUS
        if choosy:
            shares = self._shares(want, cards)
            roomy = self._card_free[cards] >= shares
            cards, shares = cards[roomy], shares[roomy]
        nodes = self._card_node[cards]
        fits = np.bincount(nodes, minlength=len(self._nodes)) >= ask.gpus
        if allowed is not None:
            fits &= allowed
        if short := self._narrow(fits, ask):
            return short
        if ask.gpus > 1:
            return Options(fits.nonzero()[0], ask.gpus * ask.gpu_milli)
        rows = fits[nodes]
        return Options(
            nodes[rows], shares if isinstance(shares, int) else shares[rows], self._card_free[cards[rows]]
        )

    def _narrow(self, fits: Mask, ask: Ask) -> Wait | None:
        """Strike out the nodes that lack something else, and name what left none."""
        if not np.count_nonzero(fits):
            return Wait.GPUS if ask.gpus else Wait.NO_NODE
        for has, asked, short in (
            (self.cpu, ask.cpu_milli, Wait.CORES),
            (self.memory, ask.memory_mb, Wait.MEMORY),
            (self.disk, ask.disk_mb, Wait.DISK),
        ):
            if asked:
                fits &= has >= asked
                if not np.count_nonzero(fits):
                    return short
        return None

    def _allowed(self, want: Want) -> Mask | None:
        allowed = self.level >= want.ask.level if want.ask.level else None
        if want.only is None:
            return allowed
        if want.only not in self._named:
            self._named[want.only] = np.array([node.machine.name in want.only for node in self._nodes], bool)
        return self._named[want.only] if allowed is None else self._named[want.only] & allowed

    def _shares(self, want: Want, cards: Numbers) -> Numbers:
        """`Want.of` for many cards at once."""
        ask = want.ask
        memory, unheld = self._card_memory
        shares = np.maximum(np.ceil(ask.gpu_memory_mb * WHOLE / memory[cards]), max(ask.gpu_milli, 1))
        usable = (unheld[cards] >= ask.gpu_memory_mb) & (shares <= want.widest)
        if ask.gpu_model:
            if ask.gpu_model not in self._models:
                each = [is_of_model(card, ask) for node in self._nodes for card in node.machine.cards]
                self._models[ask.gpu_model] = np.array(each, bool)
            usable &= self._models[ask.gpu_model][cards]
        return np.where(usable, shares, NEVER).astype(np.int64)

    @cached_property
    def _card_memory(self) -> tuple[Numbers, Numbers]:
        """All of it, and what other programs leave."""
        cards = [card for node in self._nodes for card in node.machine.cards]
        memory = _numbers([card.memory_mb for card in cards])
        return memory, (memory - _numbers([card.foreign_mb for card in cards])).clip(0)

"""What is free in a cluster, and finding places in it."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from noria_core.nodes.resources import Ask, Machine, Place
from noria_plugins.scheduler.deciding.columns import Columns, Options
from noria_plugins.scheduler.deciding.ledger import Amount
from noria_plugins.scheduler.deciding.node import Node, Want
from noria_plugins.scheduler.deciding.placement import Placement
from noria_plugins.scheduler.deciding.reasons import Wait

Places = tuple[Place, ...]


class Room:
    def __init__(self, nodes: Iterable[Node], placement: Placement) -> None:
        self._listed = list(nodes)
        self.nodes = {node.machine.name: node for node in self._listed}
        self.placement = placement
        self._index = {name: index for index, name in enumerate(self.nodes)}
        self._columns: Columns | None = None
        self._changed: set[str] = set()
        self._misses: dict[tuple[Want, int], Wait] = {}

    @classmethod
    def empty(cls, machines: Sequence[Machine], placement: Placement) -> "Room":
        return cls(map(Node, machines), placement)

    def take(self, ask: Ask, places: Iterable[Place], times: int = 1) -> None:
        """A place on a node that takes no work is passed over."""
        for place in places:
            if node := self.nodes.get(place.node):
                node.take(ask, place, times)
                self._changed.add(place.node)

    def give(self, ask: Ask, places: Iterable[Place]) -> None:
        self.take(ask, places, -1)
        self._misses.clear()

    def narrow(self, other: Node) -> None:
        self.nodes[other.machine.name].narrow(other)
        self._changed.add(other.machine.name)

    def free(self) -> Amount:
        columns = self._fresh()
        return Amount(int(columns.gpu.sum()), int(columns.cpu.clip(0).sum()))

    def holds(self, want: Want, copies: int) -> bool:
        found = self._options(want, copies)
        if isinstance(found, Wait) or copies == 1:
            return isinstance(found, Options)
        room = accumulate(
            self._listed[index].copies(want, copies) for index in dict.fromkeys(found.nodes.tolist())
        )
        return any(total >= copies for total in room)

    def settle(self, want: Want, fewest: int, most: int) -> Places | Wait:
        """Take places for as many shards as fit, up to `most`, or none and say what is short."""
        if miss := self._misses.get((want, fewest)):
            return miss
        places: list[Place] = []
        while len(places) < most:
            found = self._options(want, 1 if places else fewest)
            if isinstance(found, Wait):
                break
            node = self._best(want.ask, found)
            # A gang keeps to few nodes, where its shards talk fastest.
            for _ in range(node.copies(want, most - len(places)) if most > 1 else 1):
                places.append(node.place(want, self.placement.card_cost))
                self.take(want.ask, places[-1:])
        if len(places) >= fewest:
            return tuple(places)
        self.take(want.ask, places, -1)
        miss = self._misses[want, fewest] = found if isinstance(found, Wait) and not places else Wait.GANG
        return miss

    def _options(self, want: Want, copies: int) -> Options | Wait:
        columns = self._fresh()
        found = columns.options(want)
        if copies > 1 and isinstance(found, Options) and columns.most_copies(want, found, copies) < copies:
            return Wait.GANG
        return found

    def _best(self, ask: Ask, options: Options) -> Node:
        columns = self._fresh()
        costs = self.placement.costs(columns, ask, options)
        if columns.levels_differ:
            levels = columns.level[options.nodes]
            costs[levels > levels.min()] = np.inf
        return self._listed[int(options.nodes[costs.argmin()])]

    def _fresh(self) -> Columns:
        if self._columns is None:
            self._columns = Columns(self._listed)
        else:
            for name in self._changed:
                self._columns.refresh(self._index[name])
        self._changed.clear()
        return self._columns

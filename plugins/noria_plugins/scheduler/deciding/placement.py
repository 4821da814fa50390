"""Choosing among the places where a shard fits. The lowest cost wins, and then the first node and card."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from noria_core.nodes.resources import WHOLE, Ask
from noria_plugins.scheduler.deciding.columns import Columns, Options

Costs = NDArray[np.float64]
_TIGHTNESS = 1e-3
"""Small, so that it decides only between places that waste about as much."""
_MILLIS = np.arange(WHOLE + 1)


class Placement(ABC):
    @abstractmethod
    def costs(self, free: Columns, ask: Ask, options: Options) -> Costs: ...

    @abstractmethod
    def card_cost(self, free: int, share: int) -> float: ...

    def count(self, ask: Ask, times: int = 1) -> None:  # noqa: B027
        """Learn that a shard runs or waits, or with -1 that it has gone."""


class FirstFit(Placement):
    def costs(self, free: Columns, ask: Ask, options: Options) -> Costs:
        return np.zeros(len(options.nodes))

    def card_cost(self, free: int, share: int) -> float:
        return 0


class BestFit(Placement):
    """The fullest node, with a GPU worth 16 cores, and its fullest card."""

    def costs(self, free: Columns, ask: Ask, options: Options) -> Costs:
        return free.cpu[options.nodes] + 16.0 * free.gpu[options.nodes]

    def card_cost(self, free: int, share: int) -> float:
        return free


class LeastWaste(Placement):
    """The place that leaves the least GPU that jobs like today's could not use.

    GPU is wasted when its node has too few cores or too little memory left to go with it, and when what is
    left of a card is less than jobs ask for. Both are judged by the shards that run and wait.
    """

    def __init__(self, asks: Iterable[Ask] = ()) -> None:
        self._shares = [0] * (WHOLE + 1)
        self._gpu = self._cpu = self._memory = 0
        self._waste: Costs | None = None
        for ask in asks:
            self.count(ask)

    def count(self, ask: Ask, times: int = 1) -> None:
        if not ask.gpus:
            return
        # A share by memory differs from card to card, so it counts as a half.
        share = min(ask.gpu_milli, WHOLE) or WHOLE // 2
        self._shares[share] += times
        self._gpu += ask.gpus * share * times
        self._cpu += ask.cpu_milli * times
        self._memory += ask.memory_mb * times
        self._waste = None

    def costs(self, free: Columns, ask: Ask, options: Options) -> Costs:
        nodes, takes, card_free = options
        gpu, cpu = free.gpu.take(nodes).astype(float), free.cpu.take(nodes).astype(float)
        costs = gpu * _TIGHTNESS
        costs += cpu * _TIGHTNESS**3
        if self._cpu and self._memory:
            per_core, per_mb = self._gpu / self._cpu, self._gpu / self._memory
            by_cores, by_memory = cpu * per_core, free.memory.take(nodes) * per_mb
            costs += np.minimum(gpu, np.minimum(by_cores, by_memory))
            gpu -= takes
            by_cores -= ask.cpu_milli * per_core
            by_memory -= ask.memory_mb * per_mb
            # What could be used before and cannot be now, less what the shard itself takes.
            costs -= np.minimum(gpu, np.minimum(by_cores, by_memory))
            if not isinstance(takes, int):
                costs -= takes
        if card_free is not None:
            waste = self._card_waste()
            costs += waste.take(card_free - takes)
            costs -= waste.take(card_free)
            costs += card_free * _TIGHTNESS**2
        return np.asarray(costs)

    def card_cost(self, free: int, share: int) -> float:
        if share == WHOLE:
            return 0
        waste = self._card_waste()
        return waste.item(free - share) - waste.item(free) + free * _TIGHTNESS**2

    def _card_waste(self) -> Costs:
        """For each amount left on a card: that amount, times the chance that a shard asks for more."""
        if self._waste is None:
            fitting = np.cumsum(self._shares)
            self._waste = _MILLIS * (1 - fitting / max(fitting[-1], 1))
        return self._waste

"""What nodes have, what shards ask for and what they are granted, in whole numbers.

These are tuples, because a decision hashes and compares thousands of them.
"""

from typing import NamedTuple

__all__ = ["Ask", "Card", "Machine", "Place"]

WHOLE = 1000
"""Cores and GPUs are counted in thousandths."""
DESKTOP_MILLI = 100
"""A card on which other programs hold no more than this is still granted whole."""


class Card(NamedTuple):
    number: int
    model: str
    memory_mb: int
    foreign_mb: int = 0
    """Held by processes that Noria did not start."""


class Machine(NamedTuple):
    """A node with nothing running on it. Cards that are set aside are left out."""

    name: str
    cpu_milli: int
    memory_mb: int
    disk_mb: int = 0
    cards: tuple[Card, ...] = ()
    level: int = 0


class Ask(NamedTuple):
    """For one shard: `gpus` cards, and of each at least `gpu_milli` and at least `gpu_memory_mb`."""

    cpu_milli: int
    memory_mb: int
    disk_mb: int = 0
    gpus: int = 0
    gpu_milli: int = 0
    gpu_memory_mb: int = 0
    gpu_model: str = ""
    """Part of the model's name, in any case."""
    level: int = 0
    """The lowest level of node that will do."""


class Place(NamedTuple):
    """Where one shard runs. It takes the cores, memory and disk that it asked for."""

    node: str
    shares: tuple[tuple[int, int], ...] = ()
    """Each card's number, and the thousandths of it."""

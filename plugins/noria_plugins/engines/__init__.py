"""Engines start a shard's process, watch it and end it."""

from collections.abc import Sequence
from typing import Protocol

from noria_core.jobs.protocol import Shard
from noria_core.jobs.records import Slot


class Engine(Protocol):
    """An engine keeps its state in the shard's folder, so a restarted scheduler adopts what is running."""

    def start(self, shard: Shard, command: Sequence[str], slot: Slot) -> None: ...

    def poll(self, shard: Shard) -> int | None:
        """None while the process runs. Then its exit status, which is 128 + n after signal n."""

    def stop(self, shard: Shard) -> bool:
        """Kill whatever is left of the shard's processes, and say whether all have gone."""

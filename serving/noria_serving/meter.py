"""Counts calls in memory, and writes the day's totals to disk for the portal to collect."""

import asyncio
import secrets
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from noria_core.files import write_atomically
from noria_core.gateway.tallies import LATENCY_BOUNDS_MS, Tallies, Tally, usage_folder
from noria_core.home import Home

BOUNDS_S = tuple(bound / 1000 for bound in LATENCY_BOUNDS_MS)

Key = tuple[int, int, int]
"""Scene, version and subscription."""


@dataclass(slots=True)
class Count:
    refused: int = 0
    failed: int = 0
    seconds: float = 0
    latencies: list[int] = field(default_factory=lambda: [0] * (len(BOUNDS_S) + 1))

    @property
    def calls(self) -> int:
        return sum(self.latencies)

    def add(self, other: "Count") -> Self:
        self.refused += other.refused
        self.failed += other.failed
        self.seconds += other.seconds
        self.latencies = [ours + theirs for ours, theirs in zip(self.latencies, other.latencies, strict=True)]
        return self


class Meter:
    def __init__(self, home: Home) -> None:
        self._folder, self._source = usage_folder(home), secrets.token_hex(4)
        self._day = datetime.now(UTC).date()
        self._new: defaultdict[Key, Count] = defaultdict(Count)
        self._today: defaultdict[Key, Count] = defaultdict(Count)
        self._since_start: defaultdict[tuple[int, int], Count] = defaultdict(Count)
        self._tallies: dict[Key, Tally] = {}
        self._unwritten = False

    def count(self, scene_id: int, version: int, subscription: int, status: int, seconds: float) -> None:
        count = self._new[scene_id, version, subscription]
        if status == 200:
            count.seconds += seconds
            count.latencies[bisect_left(BOUNDS_S, seconds)] += 1
        elif status < 500:
            count.refused += 1
        else:
            count.failed += 1

    def totals(self) -> dict[tuple[int, int], Count]:
        """By scene and version, since the start."""
        self._gather()
        return self._since_start

    async def write(self) -> None:
        """If it fails, nothing is lost: the next one writes the same totals and more."""
        self._gather()
        if self._unwritten:
            tallies = Tallies(day=self._day, source=self._source, tallies=tuple(self._tallies.values()))
            file, self._unwritten = self._folder / f"{self._day}_{self._source}.json", False
            try:
                await asyncio.to_thread(
                    write_atomically, file, tallies.model_dump_json(exclude_defaults=True)
                )
            except BaseException:
                self._unwritten = True
                raise
        if (today := datetime.now(UTC).date()) > self._day and not self._unwritten:
            self._day, self._tallies = today, {}
            self._today.clear()

    def _gather(self) -> None:
        new, self._new, now = self._new, defaultdict(Count), datetime.now(UTC)
        for key, count in new.items():
            self._since_start[key[:2]].add(count)
            total, self._unwritten = self._today[key].add(count), True
            self._tallies[key] = Tally(
                scene_id=key[0],
                version=key[1],
                subscription=key[2],
                calls=total.calls,
                refused=total.refused,
                failed=total.failed,
                seconds=total.seconds,
                latencies=tuple(total.latencies),
                last_at=now,
            )

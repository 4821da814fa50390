"""What the shards of one search tell each other, through files that are written once and arrive in any order.

SEARCH.trial.ID.npz                 a complete trial
SEARCH.claim.ID.SHARD.START.NAME    a trial has begun on a starting setting of the algorithm NAME
SEARCH.free.ID                      that trial gave no result
SEARCH.over.SHARD                   shard 0 takes no more trials
"""

import os
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from noria_components.training.trial_files import Finished, load_trial, save_trial


class Dismissed(Exception):
    """Nobody wants this shard's trials any more."""


@dataclass(frozen=True)
class Seat:
    """A shard's place in its job. Number 0 leads, and the others help."""

    shared: Path
    number: int
    count: int


class Team:
    def __init__(self, seat: Seat, search: str, patience_s: float) -> None:
        """A claim lapses after `patience_s`, since a shard that is killed frees nothing."""
        self.seat, self._search, self._patience_s = seat, search, patience_s
        self._read: set[str] = set()
        self._first_seen: dict[str, float] = {}
        seat.shared.mkdir(parents=True, exist_ok=True)

    def open_starts(self, algorithm: str, count: int) -> list[int]:
        """The starting settings that this shard may run, in order.

        Claims take a moment to travel. So that helpers need none among themselves, each setting but the
        first belongs to one of them. They work from the last one back, and shard 0 from the first on.
        """
        starts = list(range(count))
        if self.seat.number:
            turn, helpers = zlib.crc32(algorithm.encode()), self.seat.count - 1
            starts = [start for start in starts[:0:-1] if 1 + (start + turn) % helpers == self.seat.number]
        claimed = set(self._claimed(algorithm))
        return [start for start in starts if start not in claimed]

    def claim(self, trial_id: str, algorithm: str, start: int) -> None:
        self._file(f"claim.{trial_id}.{self.seat.number}.{start}.{algorithm}").touch()

    def free(self, trial_id: str) -> None:
        self._file(f"free.{trial_id}").touch()

    def publish(self, trial: Finished) -> None:
        self._read.add(name := f"{trial.facts.id}.npz")
        save_trial(self._file(f"trial.{name}"), trial)

    def arrivals(self) -> Iterator[Finished]:
        """Each published trial once, this shard's own from an earlier start too."""
        for name in self._names("trial"):
            if name not in self._read:
                self._read.add(name)
                if trial := load_trial(self._file(f"trial.{name}")):
                    yield trial

    def dismiss(self) -> None:
        if not self.dismissed:
            self._file("over.0").touch()

    @property
    def dismissed(self) -> bool:
        return self._file("over.0").exists()

    def _claimed(self, algorithm: str) -> Iterator[int]:
        freed, now = set(self._names("free")), time.monotonic()
        for claim in self._names("claim"):
            trial_id, shard, start, name = claim.split(".", 3)
            lapsed = now - self._first_seen.setdefault(trial_id, now) > self._patience_s
            if name == algorithm and int(shard) != self.seat.number and trial_id not in freed and not lapsed:
                yield int(start)

    def _names(self, kind: str) -> list[str]:
        prefix = f"{self._search}.{kind}."
        names = os.listdir(self.seat.shared)  # noqa: PTH208
        return sorted(name.removeprefix(prefix) for name in names if name.startswith(prefix))

    def _file(self, name: str) -> Path:
        return self.seat.shared / f"{self._search}.{name}"

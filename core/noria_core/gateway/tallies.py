"""The gateway's count of calls, as it leaves it on disk for the portal."""

from datetime import date, datetime
from pathlib import Path

from noria_core.home import Home
from noria_core.records import Record

INTERVAL_S = 2
"""A gateway that is killed loses the count of this many seconds."""
LATENCY_BOUNDS_MS = (0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000)


class Tally(Record):
    scene_id: int
    version: int
    """0 for calls that were refused before a version was chosen."""
    subscription: int
    """0 for Noria's own calls."""
    calls: int = 0
    """Those that were answered."""
    refused: int = 0
    """With a status from 400 to 499, though the key was right."""
    failed: int = 0
    seconds: float = 0
    """That the answered calls took, in all."""
    latencies: tuple[int, ...] = (0,) * (len(LATENCY_BOUNDS_MS) + 1)
    """How many answered calls took up to each bound, and more than the one before. Then the slower ones."""
    last_at: datetime


class Tallies(Record):
    """The totals so far of one start of one gateway, on one day in UTC."""

    day: date
    source: str
    tallies: tuple[Tally, ...]


def usage_folder(home: Home) -> Path:
    """Holds each `Tallies` as `{day}_{source}.json`."""
    return home.service("gateway") / "usage"

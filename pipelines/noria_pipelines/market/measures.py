"""What counted calls come to: their number, their errors and how long they took."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, func

from noria_core.database.tables.statistics import BANDS, Counted
from noria_core.gateway.tallies import LATENCY_BOUNDS_MS
from noria_core.records import Record

COUNTS = ("calls", "refused", "failed", "seconds", *BANDS)
Sums = Sequence[Any]
"""A number for each of `COUNTS`."""


class Latency(Record):
    """Of answered calls, inside the gateway. The mean is exact, and the others are estimated from bands."""

    mean_ms: float
    median_ms: float
    p95_ms: float
    p99_ms: float


class Measures(Record):
    calls: int = Field(0, description="Those that were answered.")
    refused: int = Field(0, description="With a status from 400 to 499, though the key was right.")
    failed: int = Field(0, description="With a status of 500 or more.")
    error_rate: float | None = Field(None, description="The share of all three that failed.")
    latency: Latency | None = None


def sums_of(table: type[Counted]) -> list[ColumnElement[Any]]:
    return [func.coalesce(func.sum(getattr(table, name)), 0).label(name) for name in COUNTS]


def measures_of(*parts: Sums) -> Measures:
    """Of all the parts together."""
    if not parts:
        return Measures()
    calls, refused, failed, seconds, *bands = map(sum, zip(*parts, strict=True))
    asked = int(calls + refused + failed)
    return Measures(
        calls=int(calls),
        refused=int(refused),
        failed=int(failed),
        error_rate=int(failed) / asked if asked else None,
        latency=_latency(1000 * seconds / int(calls), list(map(int, bands))) if calls else None,
    )


def _latency(mean_ms: float, bands: list[int]) -> Latency:
    median, p95, p99 = (round(_percentile(bands, share), 3) for share in (0.5, 0.95, 0.99))
    return Latency(mean_ms=round(mean_ms, 3), median_ms=median, p95_ms=p95, p99_ms=p99)


def _percentile(bands: list[int], share: float) -> float:
    """As if calls were spread evenly within each band. The last band has no end, so it gives its start."""
    rank, start = share * sum(bands), 0.0
    for count, end in zip(bands, LATENCY_BOUNDS_MS, strict=False):
        if count and rank <= count:
            return start + (end - start) * rank / count
        rank, start = rank - count, end
    return start

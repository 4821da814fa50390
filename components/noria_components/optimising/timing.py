"""Times models in turns on the same rows, so that a busy or warming machine slows them alike."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from statistics import median

from noria_components.optimising.energy import Meter, metered
from noria_components.runtime import Model
from noria_components.runtime.rows import Rows

_TIMED_ROWS, _WARMING_CALLS = 256, 3
_LATENCY_TURNS = 6
# NVML's counter moves about ten times a second, so these turns are few and long.
_THROUGHPUT_TURNS = 2
_TABLE_BATCH, _DEEP_BATCH = 256, 16


@dataclass
class Load:
    """What a model did with rows in batches."""

    rows: int = 0
    seconds: float = 0.0
    joules: dict[str, float] = field(default_factory=dict)


def in_memory(rows: Rows) -> Rows:
    """The first rows, with their files read, as the gateway has them."""
    return [
        {name: cell.read_bytes() if isinstance(cell, Path) else cell for name, cell in row.items()}
        for row in rows[:_TIMED_ROWS]
    ]


def batch_of(model: Model, rows: Rows) -> Rows:
    size = 1 if model.manifest.together else _DEEP_BATCH if model.manifest.embeds else _TABLE_BATCH
    return [rows[at % len(rows)] for at in range(size)]


def latencies_ms(models: Sequence[Model], rows: Rows, seconds: float) -> list[float]:
    """Each one's median for a call with one row. In a turn, all get the rows that the first had time for."""
    calls, times = cycle([row] for row in rows), [list[float]() for _ in models]
    for model in models:
        for row in rows[:_WARMING_CALLS]:
            model.predict([row])
    for _ in range(_LATENCY_TURNS):
        asked = []
        for _ in _until(seconds / _LATENCY_TURNS / len(models)):
            asked.append(next(calls))
            times[0].append(_seconds(models[0], asked[-1]))
        for model, own in zip(models[1:], times[1:], strict=True):
            # A far slower model must not take the budget with it.
            own += [_seconds(model, call) for _, call in zip(_until(seconds), asked, strict=False)]
    return [1000 * median(own) for own in times]


def loads(models: Sequence[Model], rows: Rows, seconds: float, meters: Sequence[Meter]) -> list[Load]:
    batch, found = batch_of(models[0], rows), [Load() for _ in models]
    for model in models:
        model.predict(batch)
    for model, load in [*zip(models, found, strict=True)] * _THROUGHPUT_TURNS:
        with metered(meters, load.joules):
            for _ in _until(seconds / _THROUGHPUT_TURNS / len(models)):
                load.seconds += _seconds(model, batch)
                load.rows += len(batch)
    return found


def _until(seconds: float) -> Iterator[None]:
    """At least once."""
    end = time.perf_counter() + seconds
    yield
    while time.perf_counter() < end:
        yield


def _seconds(model: Model, rows: Rows) -> float:
    began = time.perf_counter()
    model.predict(rows)
    return time.perf_counter() - began

"""Times models in turns on the same rows, so that a busy or warming machine slows them alike."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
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

Summary = Callable[[list[float]], float]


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


def latencies_ms(models: Sequence[Model], rows: Rows, seconds: float, of_turns: Summary = min) -> list[float]:
    """Each one's median over the rows, for a call with one. A row counts with its fastest turn.

    Other work only ever adds to a call's time, and on a busy machine it adds to most calls.
    """
    turn_s, times = (
        seconds / _LATENCY_TURNS / len(models),
        [defaultdict[int, list[float]](list) for _ in models],
    )
    for model in models:
        for row in rows[:_WARMING_CALLS]:
            model.predict([row])
    for _ in range(_LATENCY_TURNS):
        for model, own in zip(models, times, strict=True):
            for place, _ in zip(range(len(rows)), _until(turn_s), strict=False):
                own[place].append(_seconds(model, [rows[place]]))
    # The rows that every model reached in at least half of its turns.
    shared = [
        place for place in range(len(rows)) if all(2 * len(own[place]) >= _LATENCY_TURNS for own in times)
    ]
    return [1000 * median(of_turns(own[place]) for place in shared) for own in times]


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

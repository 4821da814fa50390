"""Lets a source answer the rows of the proof, and times it."""

import statistics
import time
from collections.abc import Callable, Sequence

from noria_components.importing.records import SourceRun
from noria_components.runtime.answers import Answer
from noria_components.runtime.rows import Rows

_TIMED_ROWS, _TIMED_S = 50, 1.0


def timed(
    answer: Callable[[Rows], Sequence[Answer]], rows: Rows, clock: Callable[[], float] = time.perf_counter
) -> SourceRun:
    answer(rows[:1])
    started = clock()
    answers = answer(rows)
    batch_s = clock() - started
    alone: list[float] = []
    while len(alone) < min(_TIMED_ROWS, len(rows)) and sum(alone) < _TIMED_S:
        started = clock()
        answer([rows[len(alone)]])
        alone.append(clock() - started)
    latency_ms = 1000 * statistics.median(alone)
    return SourceRun(answers=tuple(answers), latency_ms=latency_ms, rows_per_s=len(rows) / batch_s)

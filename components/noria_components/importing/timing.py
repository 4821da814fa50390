"""Lets a source that is loaded in this process answer the rows of the proof, and times it."""

import statistics
import time
from collections.abc import Callable, Sequence

from noria_components.importing.records import SourceRun
from noria_components.runtime.answers import Answer
from noria_components.runtime.rows import Rows

TIMED_ROWS, TIMED_S = 50, 1.0


def timed(answer: Callable[[Rows], Sequence[Answer]], rows: Rows) -> SourceRun:
    answer(rows[:1])
    started = time.perf_counter()
    answers = answer(rows)
    batch_s = time.perf_counter() - started
    alone: list[float] = []
    while len(alone) < min(TIMED_ROWS, len(rows)) and sum(alone) < TIMED_S:
        started = time.perf_counter()
        answer([rows[len(alone)]])
        alone.append(time.perf_counter() - started)
    latency_ms = 1000 * statistics.median(alone)
    return SourceRun(answers=tuple(answers), latency_ms=latency_ms, rows_per_s=len(rows) / batch_s)

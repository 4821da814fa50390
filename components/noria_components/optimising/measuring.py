"""Measures a result beside its source, on the test rows."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from noria_components.importing.records import Imported
from noria_components.inspecting.inspection import inspect
from noria_components.optimising.bench import Bench
from noria_components.optimising.energy import card_meter, processor_meters
from noria_components.optimising.exams import Paper
from noria_components.optimising.folders import size_bytes
from noria_components.optimising.memory import memory_mb
from noria_components.optimising.records import Figures, Machine, Ratios
from noria_components.optimising.timing import batch_of, in_memory, latencies_ms, loads
from noria_components.runtime import Model
from noria_components.runtime.providers import CPU
from noria_components.training.hardware import thread_count


@dataclass(frozen=True)
class Side:
    folder: Path
    model: Model
    paper: Paper


def measure(bench: Bench, sides: list[Side]) -> tuple[list[Figures], Machine]:
    models, rows = [side.model for side in sides], in_memory(bench.test.rows)
    card, its_meter = card_meter() if any(model.on_gpu for model in models) else (None, None)
    meters = [*processor_meters(), *filter(None, [its_meter])]
    # A result that is alone here meets a framework's plain median, so it gets no best turn either.
    latencies = latencies_ms(models, rows, bench.report_timing_s, min if len(sides) > 1 else median)
    batches = loads(models, rows, bench.report_timing_s, meters)
    # A virtual machine may show counters that never move.
    moving = [kind for kind in batches[0].joules if all(load.joules[kind] for load in batches)]
    figures = [
        _figures(
            side.model.provider or CPU,
            side.paper,
            latency_ms,
            load.rows / load.seconds,
            memory_mb=memory_mb(side.folder, batch_of(side.model, rows), bench.gpu_memory_mb),
            size_bytes=size_bytes(side.folder),
            parameters=inspect(side.folder).parameters or None,
            joules_per_row=sum(load.joules[kind] for kind in moving) / load.rows if moving else None,
        )
        for side, latency_ms, load in zip(sides, latencies, batches, strict=True)
    ]
    cards = (card,) if card else ()
    return figures, Machine(processor=_processor(), threads=thread_count(), cards=cards, meters=tuple(moving))


def in_its_framework(imported: Imported, paper: Paper | None) -> Figures:
    """As the import measured it. A file that is served as it came has only its size."""
    if not (run := imported.source):
        return Figures(runs_on=imported.framework, size_bytes=imported.source_bytes)
    more = {"memory_mb": run.memory_mb, "parameters": run.parameters, "size_bytes": imported.source_bytes}
    return _figures(imported.framework, paper, run.latency_ms, run.rows_per_s, **more)


def ratios(source: Figures, result: Figures) -> Ratios:
    def over(one: float | None, other: float | None) -> float | None:
        return one / other if one and other else None

    return Ratios(
        latency=over(source.latency_ms, result.latency_ms),
        throughput=over(result.rows_per_s, source.rows_per_s),
        memory=over(source.memory_mb, result.memory_mb),
        size=over(source.size_bytes, result.size_bytes),
        parameters=over(source.parameters, result.parameters),
        energy=over(source.joules_per_row, result.joules_per_row),
    )


def _figures(
    runs_on: str, paper: Paper | None, latency_ms: float | None, rows_per_s: float | None, **more: Any
) -> Figures:
    return Figures(
        runs_on=runs_on,
        scores=paper.scores if paper else None,
        latency_ms=latency_ms,
        rows_per_s=rows_per_s,
        throughput_per_ms=rows_per_s / latency_ms if rows_per_s and latency_ms else None,
        **more,
    )


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()

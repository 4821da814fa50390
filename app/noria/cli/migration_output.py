"""A migration on the terminal: its progress, and its report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from noria.cli.progress import Display
from noria_components.optimising.records import (
    AGREEMENT,
    MB,
    Candidate,
    Figures,
    MigrationProgress,
    MigrationReport,
    Outcome,
)
from noria_components.tables.wording import counted, printable

_NOT_MEASURED = "not measured"
# The words, the field of a side, its unit, and the field of the ratios.
_LINES = (
    ("latency, ms", "latency_ms", 1, "latency"),
    ("rows a second", "rows_per_s", 1, "throughput"),
    ("throughput / latency", "throughput_per_ms", 1, None),
    ("memory, MB", "memory_mb", 1, "memory"),
    ("size, MB", "size_bytes", MB, "size"),
    ("parameters", "parameters", 1, "parameters"),
    ("energy, mJ a row", "joules_per_row", 0.001, "energy"),
)


@contextmanager
def shown_progress() -> Iterator[Callable[[MigrationProgress], None]]:
    """On stderr, a line for each candidate as it is measured."""
    with Display() as display:

        def show(progress: MigrationProgress) -> None:
            for one in progress.candidates:
                if one.outcome is not Outcome.SKIPPED:
                    display.once(Text(f"  {printable(one.label)}: {_summary(one)}", "dim"))
            display.busy(f"{progress.doing}, {progress.elapsed_s:.0f} of {progress.budget_s:g} s")

        yield show


def print_report(report: MigrationReport) -> None:
    # Names and reasons hold the user's text, so nothing in them is markup.
    console = Console(
        markup=False, emoji=False, highlight=False, width=None if Console().is_terminal else 1000
    )
    if report.candidates:
        console.print("", _candidates(report))
    console.print("", _sides(report), "")
    machine = report.machine
    where = ", ".join((machine.processor, counted(machine.threads, "thread"), *machine.cards))
    typer.echo(" ".join((f"{printable(report.name)}, measured on {where}.", *_findings(report))))
    for warning in report.warnings:
        typer.echo(f"warning: {printable(warning)}")


def _sides(report: MigrationReport) -> Table:
    sides = report.source, report.result
    numbers = (Column(name, justify="right") for name in ("source", "result", "times better"))
    rows = counted(report.rows, "made-up row" if report.made_up else "test row")
    table = Table(f"on {rows}", *numbers, box=None, pad_edge=False)
    table.add_row("runs on", *(printable(side.runs_on) for side in sides))
    for metric in next((side.scores.values for side in sides if side.scores), ()):
        table.add_row(metric, *(_score(side, metric) for side in sides))
    for words, field, unit, ratio in _LINES:
        times = ratio and getattr(report.ratios, ratio)
        cells = (_number(getattr(side, field), unit) or _NOT_MEASURED for side in sides)
        table.add_row(words, *cells, f"{times:.2f}" if times else "")
    return table


def _candidates(report: MigrationReport) -> Table:
    numbers = (Column(name, justify="right") for name in ("points lost", "latency, ms", "size, MB"))
    heading = "on made-up rows" if report.made_up else "on validation rows"
    table = Table(heading, *numbers, "outcome", box=None, pad_edge=False)
    for one in report.candidates:
        lost = "" if one.lost is None else f"{one.lost:.2f}"
        outcome = f"{one.outcome}: {printable(one.reason)}" if one.reason else one.outcome
        table.add_row(
            printable(one.label), lost, _number(one.latency_ms), _number(one.size_bytes, MB), outcome
        )
    return table


def _findings(report: MigrationReport) -> Iterator[str]:
    if report.agreement is not None:
        same = (
            f"The same answer on {round(report.agreement * report.rows):,} of {counted(report.rows, 'row')}"
        )
        largest = report.largest_difference
        yield f"{same}." if largest is None else f"{same}; numbers differ by up to {largest:.2g}."
    if report.lost is not None and report.metric != AGREEMENT:
        change = "gains" if report.lost < 0 else "loses"
        yield f"It {change} {abs(report.lost):.2f} points of {report.metric}."


def _summary(one: Candidate) -> str:
    if one.latency_ms is None:
        return f"{one.outcome}. {printable(one.reason or '')}"
    return f"{one.lost:.2f} points lost, {_number(one.latency_ms)} ms, {_number(one.size_bytes, MB)} MB"


def _score(side: Figures, metric: str) -> str:
    found = side.scores.values.get(metric) if side.scores else None
    return _NOT_MEASURED if found is None else f"{found:.4f}"


def _number(value: float | None, unit: float = 1) -> str:
    if value is None:
        return ""
    return f"{value / unit:,.0f}" if value / unit >= 100 else f"{value / unit:.3g}"

"""How every benchmark reports: a table on the terminal, and `build/bench/<name>.json`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

PUBLIC_DATA = Path("build/data")
"""Where the public data are looked for, unless a benchmark is given a folder."""


@dataclass(frozen=True)
class Figure:
    """One measurement. Without a target it is context for the others, such as a peer's figure."""

    figure: str
    value: float
    target: float | None = None
    holds: bool | None = None


def at_most(figure: str, value: float, target: float) -> Figure:
    return Figure(figure, value, target, bool(value <= target))


def at_least(figure: str, value: float, target: float) -> Figure:
    return Figure(figure, value, target, bool(value >= target))


def write(name: str, figures: list[Figure]) -> None:
    file = Path("build/bench") / f"{name}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps([asdict(figure) for figure in figures], indent=2), encoding="utf-8")


def report(name: str, figures: list[Figure]) -> None:
    write(name, figures)
    for figure in figures:
        verdict = (
            ""
            if figure.holds is None
            else f"target {figure.target:g}: " + ("holds" if figure.holds else "MISSED")
        )
        print(f"{figure.figure:<70} {figure.value:>10.4g}  {verdict}")

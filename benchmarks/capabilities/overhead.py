"""Each adapter, through `Model.predict`, against its library called directly on the same rows.

The two take turns row by row, and the first alternates. A row's time is its fastest of all rounds.
NORIA_BENCH_ONLY names the capabilities, with commas between them.
"""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.capabilities.direct import GROUPS, Direct, Row
from benchmarks.capabilities.installed import model_of, weights_of
from benchmarks.figures import Figure, at_least, at_most
from noria_components.capabilities.records import Capability
from noria_components.capabilities.registry import cards

_SECONDS, _FEWEST_ROUNDS = 3, 2


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    direct = {name: one for group in GROUPS for name, one in _direct_of(group).items()}
    names = [card.name for card in cards() if isinstance(card, Capability)]
    only = os.environ.get("NORIA_BENCH_ONLY")
    for name in only.split(",") if only else filter(direct.__contains__, names):
        yield from _compare(name, direct[name], data)
    if not only:
        lacking = [name for name in names if name not in direct]
        print(f"With no direct call to compare: {', '.join(lacking) or 'none'}")
        yield Figure("capabilities with no direct call to compare", len(lacking))


def _direct_of(group: str) -> Mapping[str, Direct]:
    return getattr(import_module(f"{__package__}.{group}"), "DIRECT", {})


def _compare(name: str, direct: Direct, data: Path) -> Iterator[Figure]:
    model, rows = model_of(name), direct.rows(data)
    if direct.stock:
        direct.stock(model, data)
    library = direct.call(weights_of(model))
    agreeing = sum(is_same(direct.same(model.predict([row])[0]), library(row)) for row in rows)
    ours, theirs = _seconds((lambda row: model.predict([row]), library), rows)
    yield at_least(f"{name}: share of {len(rows)} rows with the library's answer", agreeing / len(rows), 1)
    yield Figure(f"{name}: the library's ms a row", 1000 * theirs / len(rows))
    yield at_most(f"{name}: time over the library's", ours / theirs, 1.1)


def _seconds(sides: Sequence[Callable[[Row], object]], rows: Sequence[Row]) -> list[float]:
    fastest, rounds, began = [[math.inf] * len(rows) for _ in sides], 0, perf_counter()
    while rounds < _FEWEST_ROUNDS or perf_counter() - began < _SECONDS:
        for at, row in enumerate(rows):
            for side in (0, 1) if (rounds + at) % 2 else (1, 0):
                start = perf_counter()
                sides[side](row)
                fastest[side][at] = min(fastest[side][at], perf_counter() - start)
        rounds += 1
    return [sum(times) for times in fastest]


def is_same(ours: Any, theirs: Any) -> bool:
    ours, theirs = (one.tolist() if hasattr(one, "tolist") else one for one in (ours, theirs))
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        return ours.keys() == theirs.keys() and all(is_same(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return len(ours) == len(theirs) and all(map(is_same, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-3, abs_tol=1e-4)
    return bool(ours == theirs)

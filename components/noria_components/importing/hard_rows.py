"""Rows on which a conversion goes wrong first: with gaps, with new categories, and on thresholds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from noria_components.runtime import InputError
from noria_components.runtime.answers import Answer
from noria_components.runtime.rows import Rows
from noria_components.tables.schema import Column, ColumnType

Answering = Callable[[Rows], list[Answer]]

_GAPS, _SEARCHES, _HALVINGS = 32, 128, 80


def odd_rows(answer: Answering, columns: Sequence[Column], rows: Rows) -> list[dict[str, Any]]:
    """Those that the source answers. Categories come first, since converters differ most on them."""
    taken = []
    for place, column in enumerate(sorted(columns, key=lambda one: one.type is ColumnType.NUMBER)[:_GAPS]):
        for cell in (None, -1.5 if column.type is ColumnType.NUMBER else "Never seen"):
            with suppress(InputError):
                answer([row := {**rows[place % len(rows)], column.name: cell}])
                taken.append(row)
    return taken


def threshold_rows(answer: Answering, columns: Sequence[Column], rows: Rows) -> list[dict[str, Any]]:
    """Pairs of rows with different answers, whose cells in one column are neighbouring doubles.

    Halving finds them whatever a pipeline does to a cell before its trees see it.
    """
    if not (names := [column.name for column in columns if column.type is ColumnType.NUMBER]):
        return []
    random = np.random.default_rng(0)
    starts = [(rows[int(random.integers(len(rows)))], names[at % len(names)]) for at in range(_SEARCHES)]

    def with_cells(cells: Any) -> list[dict[str, Any]]:
        return [{**row, name: cell} for (row, name), cell in zip(starts, cells.tolist(), strict=True)]

    low = np.array([row[name] if isinstance(row[name], int | float) else 0.0 for row, name in starts], float)
    high = low + (1 + abs(low)) * random.choice([-10, -2, -0.5, 0.5, 2, 10], len(low))
    try:
        first = answer(with_cells(low))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if ((middle == low) | (middle == high)).all():
                break
            is_same = np.array(answer(with_cells(middle))) == np.array(first)
            low, high = np.where(is_same, middle, low), np.where(is_same, high, middle)
    except InputError:
        return []
    return with_cells(low) + with_cells(high)

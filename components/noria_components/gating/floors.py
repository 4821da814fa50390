"""Holds a model to a least score in each class or segment."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from noria_components.gating.records import Floor, FloorCheck
from noria_components.gating.sheets import Sheet
from noria_components.runtime.values import read_text
from noria_components.training.measure import signed

# Of the values that a floor does not name, only the commonest count, and only with so many rows.
FEWEST_ROWS, MOST_VALUES = 20, 100


def check_floor(floor: Floor, sheet: Sheet, frame: pd.DataFrame, target: str | None) -> list[FloorCheck]:
    """`frame` has the rows that the sheet was given. A floor that finds no rows does not hold."""
    metric = sheet.scores.metric if sheet.right is None else "accuracy"
    parts: list[tuple[str | None, int, float]]
    if sheet.classes and floor.column == target:
        parts = [(name, *part) for name, part in sheet.classes.items() if _counts(floor, name, part[0])]
    else:
        parts = list(_segments(floor, sheet, frame))
    return [
        FloorCheck(
            column=floor.column,
            value=value,
            limit=floor.limit,
            metric=metric,
            rows=rows,
            found=found if np.isfinite(found) else None,
            holds=signed(metric, found) <= signed(metric, floor.limit),
        )
        for value, rows, found in parts or [(floor.value, 0, np.nan)]
    ]


def _segments(floor: Floor, sheet: Sheet, frame: pd.DataFrame) -> Iterator[tuple[str | None, int, float]]:
    if floor.column not in frame:
        return
    cells = frame[floor.column].map(lambda cell: read_text(cell, frozenset()), na_action="ignore")
    sizes = cells.iloc[np.unique(sheet.rows)].value_counts()
    counted = [(str(name), rows) for name, rows in sizes.items() if _counts(floor, str(name), rows)]
    for name, rows in counted[:MOST_VALUES]:
        inside = (cells == name).to_numpy(bool)[sheet.rows]
        yield name, rows, sheet.value(inside) if sheet.right is None else float(sheet.right[inside].mean())


def _counts(floor: Floor, name: str, rows: int) -> bool:
    return name == floor.value if floor.value else rows >= FEWEST_ROWS

"""Finding the header among the first rows of a grid, under whatever title stands above it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from noria_components.tables.wording import listed
from noria_core.errors import Refusal

Row = list[str]

_FIGURE = re.compile(r"[-+−(]?[$€£¥]?[.,]?\d[\d.,:/ TZ+eE-]*[%)]?")
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?){0,2}")
_PLAIN = re.compile(r"[0-9]+(\.[0-9]+)?")
_NO_VALUE = ("", "\\N", "NULL", "null", "NA", "N/A", "NaN", "nan", "None", "?", "-")


def find_header(name: str, rows: Sequence[Row], given: Sequence[str]) -> tuple[Row, int]:
    """The column names, and the index of the first row of data. `rows` are trimmed, and none is blank."""
    at = _header_index(rows)
    if given:
        # A later version may bring its own header, while --header is still remembered.
        if 2 * len(set(given) & set(rows[at])) > len(given):
            return rows[at], at + 1
        return _fitting(name, rows, given)
    if _is_data(rows[at], rows[at + 1 :]):
        raise Refusal(
            f"{name} seems to have no header: it starts with {listed(rows[at], 3)}. "
            f"Name its {len(rows[at])} columns, in order, with --header a,b,c."
        )
    return rows[at], at + 1


def holds_units(rows: Sequence[Row]) -> bool:
    """Whether the first row under the header has words over the figures, and nothing over the rest."""
    if len(rows) < 4 or any(map(is_figure, rows[0])):
        return False
    over_figures = [
        2 * sum(at < len(row) and is_figure(row[at]) for row in rows) > len(rows)
        for at in range(len(rows[0]))
    ]
    rest = (cell for cell, numeric in zip(rows[0], over_figures, strict=True) if not numeric)
    return sum(over_figures) >= 2 and all(cell in ("", "-") for cell in rest)


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _has_index(row: Row) -> bool:
    """pandas and R leave the name of the first column blank."""
    return not row[0] and all(row[1:])


def _fitting(name: str, rows: Sequence[Row], given: Sequence[str]) -> tuple[Row, int]:
    width = median_high(map(len, rows))
    if len(given) > width or median_high(map(_filled, rows)) > len(given):
        raise Refusal(f"{name} has {width} columns, but --header names {len(given)}. Name every column.")
    return list(given), next(at for at, row in enumerate(rows) if len(row) >= len(given))


def _header_index(rows: Sequence[Row]) -> int:
    """The first row as full as the table's, unless that is data under a header with unnamed columns."""
    typical = max(median_high(map(_filled, rows)), _filled(rows[-1]) if len(rows) < 10 else 0)
    full = next(at for at, row in enumerate(rows) if _filled(row) + _has_index(row) >= typical)
    has_figures = any(is_figure(cell) for row in rows[full:] for cell in row)
    if has_figures and (_is_a_series(rows[full]) or not any(map(is_figure, rows[full]))):
        return full
    for at, row in enumerate(rows[:full]):
        mostly_named = 2 * _filled(row) > typical
        if mostly_named and not any(map(is_figure, row)) and (has_figures or len(row) >= typical):
            return at
    return full


def _is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether a row is like the rows below it: figures over figures, or values that come again."""
    if _is_a_series(first) and 2 * sum(map(_is_a_series, below)) <= len(below):
        return False
    if not below:
        return 2 * sum(map(is_figure, first)) >= len(first)
    columns = [
        (cell, [row[at] for row in below if at < len(row) and row[at] not in _NO_VALUE])
        for at, cell in enumerate(first)
        if cell not in _NO_VALUE
    ]
    over_figures = [cell for cell, column in columns if 2 * sum(map(is_figure, column)) > len(column)]
    if over_figures:
        return all(map(is_figure, over_figures))
    return first not in below and 2 * sum(cell in column for cell, column in columns) >= len(first)


def _is_a_series(row: Row) -> bool:
    """Columns named 0, 1, 2 or 2023, 2024, or after months or wavelengths, are a header all the same."""
    cells = [cell for cell in row if is_figure(cell)]
    if len(cells) < 2:
        return False
    if all(_PERIOD.fullmatch(cell) for cell in cells):
        return len(set(cells)) == len(cells)
    if not all(_PLAIN.fullmatch(cell) for cell in cells):
        return False
    steps = {float(right) - float(left) for left, right in pairwise(cells)}
    counts_up = steps == {1} and len(cells) > 2 and cells[0].isdecimal()
    return counts_up or (len(cells) >= 8 and (min(steps) > 0 or max(steps) < 0))

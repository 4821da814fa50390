"""Reads the row of a call. Each of its cells may be left out."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from noria_components.runtime.recommendation.ranking import RANKINGS, Weights
from noria_components.runtime.rows import bad_cell
from noria_components.runtime.values import InputError, read_number, read_text
from noria_core.records import Record

RANKING, COUNT = "ranking", "count"
USUAL_COUNT, MOST_COUNT = 10, 100

_MOST_WEIGHT = 100
_NO_WEIGHTS = (
    f"is not a ranking, or weights such as personal=1, trending=0.5. Choose from {', '.join(RANKINGS)}"
)


class Columns(Record):
    """Of the training table. A call uses the same names."""

    user: str
    item: str
    rating: str | None = None
    topic: str | None = None

    @property
    def topic_input(self) -> str:
        return self.topic or "topic"


class Asked(NamedTuple):
    user: str | None
    item: str | None
    topic: str | None
    weights: Weights | None
    most: int


def read_row(row: Mapping[str, Any], number: int, columns: Columns, na: frozenset[str]) -> Asked:
    readers: dict[str, Callable[[object, frozenset[str]], Any]]
    readers = dict.fromkeys((columns.user, columns.item, columns.topic_input), read_text)
    readers |= {RANKING: _weights, COUNT: _count}
    # Otherwise a misspelt name would quietly get the top list.
    if readers.keys().isdisjoint(row):
        names = ", ".join(f'"{name}"' for name in readers)
        raise InputError(f"Row {number} has none of the columns {names}. Send at least one.")
    cells = []
    for name, read in readers.items():
        try:
            cells.append(read(row.get(name), na))
        except ValueError as error:
            raise bad_cell(row, number, name, error) from None
    return Asked(*cells)


def _count(cell: object, na: frozenset[str]) -> int:
    if math.isnan(count := read_number(cell, frozenset())):
        return USUAL_COUNT
    if not (count.is_integer() and 1 <= count <= MOST_COUNT):
        raise ValueError(f"is not a whole number from 1 to {MOST_COUNT}")
    return int(count)


def _weights(cell: object, na: frozenset[str]) -> Weights | None:
    if not isinstance(cell, Mapping):
        parts = [part.partition("=") for part in (read_text(cell, na) or "").split(",") if part.strip()]
        cell = {name.strip(): weight if sign else 1 for name, sign, weight in parts}
    if not cell.keys() <= set(RANKINGS):
        raise ValueError(_NO_WEIGHTS)
    try:
        weights = {name: read_number(cell[name], frozenset()) for name in RANKINGS if name in cell}
    except ValueError:
        raise ValueError(_NO_WEIGHTS) from None
    if not all(abs(weight) <= _MOST_WEIGHT for weight in weights.values()):
        raise ValueError(f"has a weight that is not a number from -{_MOST_WEIGHT} to {_MOST_WEIGHT}")
    return weights or None

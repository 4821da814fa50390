"""Rows as points, so that the distance between two rows means something whatever their columns hold."""

import math
import reprlib
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noria_components.runtime.cadence import DAY, WEEK
from noria_components.runtime.features import CategoryEncoder, Unseen
from noria_components.runtime.manifest import CategoryStep, DateStep, Manifest, Matrix
from noria_components.runtime.periods import read_local_time
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import InputError, read_number
from noria_core.records import Record

UNSEEN = 0.0
# Numbers are cut here, so that their squares stay finite.
HUGE = 1e100
# Beyond this many spreads a number grows by its logarithm, so that one wild cell cannot swamp the rest.
_PLAIN_SPREADS = 4.0
_ROWS_AT_ONCE = 1024


class CellReader:
    """One number for each input: itself, a time's seconds since 1970, or a level's code. NaN is missing."""

    def __init__(self, manifest: Manifest, zone: tzinfo | None = UTC) -> None:
        na = frozenset(token.strip() for token in manifest.na)
        self._readers: dict[str, Callable[[object], float]] = {}
        self._categories = [isinstance(step, CategoryStep) for step in manifest.preprocessing]
        for step in manifest.preprocessing:
            if isinstance(step, CategoryStep):
                self._readers[step.column] = partial(_code, CategoryEncoder(step, None, na))
            elif isinstance(step, DateStep):
                self._readers[step.column] = partial(_seconds, na=na, zone=zone)
            else:
                self._readers[step.column] = partial(read_number, na=na)

    def read(self, rows: Rows, unseen: Counter[str] | None = None) -> Matrix:
        flat: list[float] = []
        for number, row in enumerate(rows, 1):
            try:
                for column, read in self._readers.items():
                    flat.append(read(row[column]))
            except KeyError:
                names = ", ".join(f'"{name}"' for name in self._readers if name not in row)
                raise InputError(
                    f"Row {number} has no column {names}. Send null for an unknown value."
                ) from None
            except ValueError as error:
                cell = reprlib.repr(row[column])
                raise InputError(f'Row {number}, column "{column}": {cell} {error}.') from None
        cells: Matrix = np.array(flat).reshape(len(rows), -1).clip(-HUGE, HUGE)
        if unseen is not None:
            counts = ((cells == UNSEEN).sum(axis=0) * self._categories).tolist()
            unseen.update({name: count for name, count in zip(self._readers, counts, strict=True) if count})
        return cells


def _code(encode: CategoryEncoder, cell: object) -> float:
    features = encode(cell)
    return UNSEEN if type(features) is Unseen else features[0] or math.nan


def _seconds(cell: object, na: frozenset[str], zone: tzinfo | None) -> float:
    moment = read_local_time(cell, na, zone)
    return math.nan if moment is None else moment.replace(tzinfo=UTC).timestamp()


class NumberAxis(Record):
    axis: Literal["number"] = "number"
    centre: float
    spread: float = Field(gt=0)
    bend: float | None = Field(None, gt=0, description="Of a skewed column: logarithmic from here up.")

    def coordinates(self, cells: Matrix) -> Matrix:
        spreads = ((np.arcsinh(cells / self.bend) if self.bend else cells) - self.centre) / self.spread
        plain = spreads.clip(-_PLAIN_SPREADS, _PLAIN_SPREADS)
        placed: Matrix = plain + np.arcsinh(spreads - plain)
        return placed[:, None]


class CategoryAxis(Record):
    """A coordinate for each common level, and one that the rare and the unseen ones share."""

    axis: Literal["category"] = "category"
    common: int
    weight: float = 1.0

    def coordinates(self, cells: Matrix) -> Matrix:
        slots = np.where(cells > self.common, UNSEEN, cells)[:, None]
        return np.where(np.isnan(slots), np.nan, (slots == np.arange(self.common + 1)) * self.weight)


class ClockAxis(Record):
    """The time of day and of the week, on circles. The date itself would make every later row look new."""

    axis: Literal["clock"] = "clock"

    def coordinates(self, cells: Matrix) -> Matrix:
        angles = cells[:, None] % (DAY, WEEK) / (DAY, WEEK) * math.tau
        return np.hstack((np.sin(angles), np.cos(angles)))


Axis = Annotated[NumberAxis | CategoryAxis | ClockAxis, Field(discriminator="axis")]


class Space(Record):
    axes: tuple[Axis, ...] = Field(description="One for each input.")
    gaps: tuple[int, ...] = Field((), description="The inputs whose being empty is a coordinate too.")

    def parts(self, cells: Matrix) -> list[Matrix]:
        """Each input's coordinates, which are NaN where it is empty."""
        return [axis.coordinates(column) for axis, column in zip(self.axes, cells.T, strict=True)]

    def points(self, cells: Matrix, donors: Matrix) -> Matrix:
        """What a row lacks comes from the donor that is nearest in what it has."""
        points = np.hstack(self.parts(cells))
        holes = np.isnan(points)
        for rows in batches(np.flatnonzero(holes.any(axis=1))):
            known = np.where(holes[rows], 0.0, points[rows])
            distances = times(1.0 * ~holes[rows], donors.T**2) - 2 * times(known, donors.T)
            points[rows] = np.where(holes[rows], donors[distances.argmin(axis=1)], known)
        return np.hstack((points, np.isnan(cells[:, list(self.gaps)]))) if self.gaps else points


def batches(rows: NDArray[Any]) -> Sequence[NDArray[Any]]:
    return [rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE)]


def times(points: Matrix, matrix: Matrix) -> Matrix:
    """A matrix product, taken row by row: one of whole matrices rounds differently for each size of batch."""
    product: Matrix = (np.ascontiguousarray(points)[:, None, :] @ matrix)[:, 0]
    return product


def distances(points: Matrix, centres: Matrix) -> Matrix:
    squares = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * times(points, centres.T)
    lengths: Matrix = np.sqrt(squares.clip(0))
    return lengths

"""Reads one cell of a table as its graph expects it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from noria_components.runtime.features import CategoryEncoder, Unseen
from noria_components.runtime.graphs.ports import STRING, Port
from noria_components.runtime.manifest import CategoryStep
from noria_components.runtime.values import read_number, read_text
from noria_components.signatures import Encoding


class ColumnReader:
    def __init__(self, port: Port, encoding: Encoding, na: frozenset[str]) -> None:
        self._encoding, self._na, self._is_string = encoding, na, port.dtype == STRING
        self._is_whole = port.dtype[0] in "iub"
        bounds = np.iinfo(port.dtype) if port.dtype[0] in "iu" else None
        self._least, self._most = (bounds.min, bounds.max) if bounds else (0, 1)
        step = CategoryStep(column="", levels=encoding.levels, coded=len(encoding.levels))
        self._category = CategoryEncoder(step, None, na) if encoding.levels else None

    def __call__(self, cell: object) -> Sequence[float | str]:
        """`Unseen` for a category that is none of the levels."""
        if not self._category:
            return (read_text(cell, self._na) or "",) if self._is_string else (self._number(cell),)
        found = self._category(cell)
        values = self._level(int(found[0]) - 1, cell)
        return Unseen(values) if type(found) is Unseen else values

    def _level(self, place: int, cell: object) -> tuple[Any, ...]:
        levels = self._encoding.levels
        if self._is_string:
            return (levels[place] if place >= 0 else read_text(cell, self._na) or "",)
        if self._encoding.one_hot:
            return tuple(float(other == place) for other in range(len(levels)))
        return (float(place) if place >= 0 else self._missing("is none of the model's categories"),)

    def _number(self, cell: object) -> float:
        number = read_number(cell, self._na)
        number = self._missing("is missing") if math.isnan(number) else number
        number = (number - self._encoding.mean) / self._encoding.std
        if self._is_whole and not (number.is_integer() and self._least <= number <= self._most):
            raise ValueError(f"is not a whole number from {self._least} to {self._most}")
        return number

    def _missing(self, fault: str) -> float:
        if self._encoding.fill is None and self._is_whole:
            raise ValueError(f"{fault}, and the model has no value to stand for it")
        return math.nan if self._encoding.fill is None else self._encoding.fill

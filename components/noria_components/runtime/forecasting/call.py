"""Reads the rows of one call: which are history, and which are asked for."""

import math
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.cadence import Integers, spell_time
from noria_components.runtime.forecasting.clock import Clock
from noria_components.runtime.forecasting.panel import keys_of
from noria_components.runtime.forecasting.settings import Known, Settings
from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import InputError, read_number, read_text

LARGEST_VALUE = 1e30
# In standard deviations. A known input beyond it could overflow the members' arithmetic.
_FARTHEST = 1e3

Cell = TypeVar("Cell")


@dataclass(frozen=True, eq=False)
class Call:
    """An entry for each row. Series that the model has not seen get the numbers after its own."""

    keys: Integers
    timed: NDArray[np.bool_]
    values: Matrix  # NaN in a row that is asked for.
    known: Matrix
    names: list[str]


class CallReader:
    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        if not (manifest.head and manifest.head.time and manifest.target):
            raise ValueError("the manifest names no time or no target")
        self._time, self._series, self._target = manifest.head.time, manifest.head.series, manifest.target
        self._settings, self._na = settings, frozenset(token.strip() for token in manifest.na)
        self._numbers = {name: number for number, name in enumerate(settings.series)}
        self.clock = Clock(settings, self._na)

    def read(self, rows: Rows, unseen: Counter[str]) -> Call:
        times, values, names, known = [], [], [], []
        for number, row in enumerate(rows, 1):
            time = _cell(row, number, self._time, self.clock.read)
            value = _cell(row, number, self._target, self._value)
            if time is None and not math.isnan(value):
                raise InputError(
                    f'Row {number} has a value for "{self._target}", but none for "{self._time}".'
                )
            times.append(time)
            values.append(value)
            names.append(self._name(row, number))
            known.append(self._known(row, number, math.isnan(value), unseen))
        new: dict[str, int] = {}
        series = [
            self._numbers[name]
            if name in self._numbers
            else new.setdefault(name, len(self._numbers) + len(new))
            for name in names
        ]
        if new and self._series:
            unseen[self._series] += sum(name in new for name in names)
        timed = np.array([time is not None for time in times])
        positions = self._positions(np.array([time or 0 for time in times]), timed)
        return Call(keys_of(np.array(series), positions), timed, np.array(values), np.array(known), names)

    def _value(self, cell: object) -> float:
        if abs(value := read_number(cell, self._na)) > LARGEST_VALUE:
            raise ValueError("is too large")
        return value

    def _name(self, row: Mapping[str, Any], number: int) -> str:
        if self._series is None:
            return ""
        name = _cell(row, number, self._series, lambda cell: read_text(cell, self._na))
        if name is not None:
            return name
        raise InputError(
            f'Row {number} has no value for "{self._series}". Name the series that it belongs to.'
        )

    def _known(
        self, row: Mapping[str, Any], number: int, is_asked: bool, unseen: Counter[str]
    ) -> list[float]:
        channels: list[float] = []
        for known in self._settings.layout.known:
            if is_asked and known.column not in row:
                raise InputError(
                    f'Row {number} has no column "{known.column}". Send null for an unknown value.'
                )
            if known.levels:
                text = _cell(row, number, known.column, lambda cell: read_text(cell, self._na))
                channels += _levels(known, text, unseen)
            else:
                scaled = (_cell(row, number, known.column, self._value) - known.centre) / known.scale
                channels.append(math.copysign(_FARTHEST, scaled) if abs(scaled) > _FARTHEST else scaled)
        return channels

    def _positions(self, times: Integers, timed: NDArray[np.bool_]) -> Integers:
        cadence = self._settings.layout.cadence
        positions = cadence.positions(times)
        steps = cadence.times(positions)
        if len(astray := np.flatnonzero(timed & (np.abs(times - steps) > self._settings.slack_s))):
            at = astray[0]
            raise InputError(
                f'Row {at + 1}, column "{self._time}": {spell_time(times[at])} is not one of the '
                f"model's steps of {cadence.spell()}. Closest: {spell_time(steps[at])}."
            )
        return positions


def _levels(known: Known, text: str | None, unseen: Counter[str]) -> list[float]:
    if text is not None and text not in known.levels and text.lower() in ("true", "false"):
        text = text.lower()
    if text is not None and text not in known.levels:
        unseen[known.column] += 1
    return [float(text == level) if text in known.levels else math.nan for level in known.levels]


def _cell(row: Mapping[str, Any], number: int, column: str, read: Callable[[object], Cell]) -> Cell:
    try:
        return read(row.get(column))
    except ValueError as error:
        raise InputError(f'Row {number}, column "{column}": {reprlib.repr(row[column])} {error}.') from None

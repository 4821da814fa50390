"""Completes the rows of a call with the features that its model learned from. It imports no pandas."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from noria_components.features.cells import key_of, microseconds, on_clock
from noria_components.features.records import Features, Lookup
from noria_components.features.store import Store
from noria_components.runtime import InputError, Manifest
from noria_components.runtime.rows import bad_cell
from noria_components.runtime.values import read_clock
from noria_components.tables.wording import listed, quoted

LookUp = Callable[[list[Any]], list[Any]]
Timed = tuple[int, dict[str, Any], int]
"""A row, with its number before it and its time in microseconds after it."""


class Completer:
    """Safe to share between threads. A cell that the caller filled stays. A row with no time is of now."""

    def __init__(self, manifest: Manifest, features: Features, folder: Path) -> None:
        inputs = {column.name for column in manifest.inputs}
        self._time, self._zone, self._daily = features.time, ZoneInfo(features.timezone), features.daily
        self._na = frozenset(token.strip() for token in manifest.na)
        self._sets = [
            (
                one,
                Store(folder / one.file),
                {name: at for at, name in enumerate(one.columns) if name in inputs},
            )
            for one in features.sets
        ]

    def __call__(self, rows: list[Any]) -> list[Any]:
        """What is not a row is left for the model to refuse."""
        now, rows = datetime.now(self._zone), [dict(row) if type(row) is dict else row for row in rows]
        if self._daily:
            now = now.replace(hour=0, minute=0, second=0, microsecond=0)
        timed = [
            (number, row, self._stamp(row, number, now))
            for number, row in enumerate(rows, 1)
            if type(row) is dict
        ]
        for lookup, store, places in self._sets:
            if lacking := [one for one in timed if any(_is_empty(one[1], name) for name in places)]:
                _fill(lacking, lookup, store, places)
        return rows

    def _stamp(self, row: dict[str, Any], number: int, now: datetime) -> int:
        """The time is written back as the training's table had it, so that a logged row can join that."""
        name = self._time.name
        try:
            moment = on_clock(read_clock(row.get(name), self._na) or now, self._zone)
        except (ValueError, OverflowError) as error:
            raise bad_cell(row, number, name, error) from None
        row[name] = (moment if self._time.utc else moment.replace(tzinfo=None)).isoformat()
        return microseconds(moment)


def _is_empty(row: dict[str, Any], name: str) -> bool:
    return row.get(name) in (None, "")


def _fill(lacking: list[Timed], lookup: Lookup, store: Store, places: dict[str, int]) -> None:
    asked = [(_key(row, number, lookup.key.name), at) for number, row, at in lacking]
    try:
        found = store.as_of(asked, lookup.max_age_us)
    except FileNotFoundError:
        return _require_sent(lacking, lookup, places)
    for (_, row, _), cells in zip(lacking, found, strict=True):
        row.update({name: cells and cells[at] for name, at in places.items() if _is_empty(row, name)})
    return None


def _key(row: dict[str, Any], number: int, name: str) -> str | None:
    if name not in row:
        raise InputError(
            f"Row {number} has no column {quoted(name)}. Its features are looked up by that key."
        )
    try:
        return key_of(row[name])
    except ValueError as error:
        raise bad_cell(row, number, name, error) from None


def _require_sent(lacking: list[Timed], lookup: Lookup, places: dict[str, int]) -> None:
    for number, row, _ in lacking:
        if absent := [name for name in places if name not in row]:
            raise InputError(
                f"The feature set {quoted(lookup.name)} is not kept here, "
                f"so row {number} must bring {listed(absent)}."
            )

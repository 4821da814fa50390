"""Answers for the kind of another package, with that package's predictor."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from numbers import Real
from types import ModuleType

from noria_components.runtime.answers import Answer
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.rows import Rows, refusal_of
from noria_components.runtime.values import read_moment, read_number, read_text
from noria_components.tables.schema import ColumnType
from noria_core.errors import NoriaError, Refusal

Cell = float | str | datetime | None


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self._manifest, self._classes = manifest, frozenset(manifest.classes)
        self._theirs = learner_of(manifest.kind).Predictor(dict(files))

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        return self.predict_plain(plain_rows(self._manifest, rows))

    def predict_plain(self, rows: list[dict[str, Cell]]) -> list[Answer]:
        found = list(self._theirs.predict(rows))
        if len(found) != len(rows):
            raise NoriaError(f"{self._manifest.kind} gave {len(found)} answers for {len(rows)} rows.")
        return [self._answer(one) for one in found]

    def _answer(self, given: object) -> Answer:
        if self._classes and isinstance(given, str) and given in self._classes:
            return {"label": str(given)}
        if not self._classes and isinstance(given, Real) and math.isfinite(given):
            return {"value": float(given)}
        wanted = "one of the classes" if self._classes else "a finite number"
        raise NoriaError(f"{self._manifest.kind} answered {given!r}, which is not {wanted}.")


@cache
def registration_of(kind: str) -> EntryPoint:
    """Looking reads a file of every package. A refusal is not kept, so one installed later is found."""
    for found in entry_points(group="noria.kinds", name=kind):
        return found
    raise Refusal(f'The kind "{kind}" comes from a package that is not installed here. Install it.')


def learner_of(kind: str) -> ModuleType:
    """What is installed names the module. A model folder never does, since anyone can upload one."""
    if not (module := getattr(registration_of(kind).load(), "module", None)):
        raise ValueError(f"{kind} is not the kind of another package")
    return import_module(module)


def plain_rows(manifest: Manifest, rows: Rows) -> list[dict[str, Cell]]:
    """The inputs alone, each in one form however it was sent."""
    na = frozenset(token.strip() for token in manifest.na)
    readers = [(column.name, _READERS.get(column.type, read_text)) for column in manifest.inputs]
    plain: list[dict[str, Cell]] = [{} for _ in rows]
    for number, (row, cells) in enumerate(zip(rows, plain, strict=True), 1):
        for name, read in readers:
            try:
                cells[name] = read(row[name], na)
            except (KeyError, ValueError) as error:
                raise refusal_of(manifest, row, number, name, error) from None
    return plain


def _number(cell: object, na: frozenset[str]) -> float | None:
    return None if math.isnan(number := read_number(cell, na)) else number


_READERS: dict[ColumnType, Callable[[object, frozenset[str]], Cell]] = {
    ColumnType.NUMBER: _number,
    ColumnType.DATETIME: read_moment,
}

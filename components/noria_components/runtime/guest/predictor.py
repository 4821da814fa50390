"""Answers rows by asking a guest.

The script gets a list of cells for each input: numbers, texts, times in ISO 8601, a file's bytes, or None.
It gives back `probabilities` or `labels` (places among the classes) or both, `values`, `texts` or `outputs`.
"""

import json
import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from noria_components.runtime.answers import Answer
from noria_components.runtime.guest.process import Declined, Guest
from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.rows import Rows, refusal_of
from noria_components.runtime.values import InputError, file_in, read_moment, read_number, read_text
from noria_components.tables.schema import Column, ColumnType
from noria_core.environments.guests import GuestFailed

_ROWS_AT_ONCE, _FILES_AT_ONCE = 512, 8


class Predictor:
    on_gpu = False

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int = 0) -> None:
        self._manifest, self.guest = manifest, Guest.of(manifest, files)

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        step = _FILES_AT_ONCE if self._manifest.takes else _ROWS_AT_ONCE
        try:
            batches = [self._answers(rows[done : done + step], done) for done in range(0, len(rows), step)]
        except GuestFailed as error:
            raise GuestFailed(f"The model failed: {error}.", error.output) from error
        return [answer for batch in batches for answer in batch]

    def _answers(self, rows: Rows, before: int) -> list[Answer]:
        """Rows that it declines are halved until the one at fault is found."""
        try:
            return answers_in(
                self.guest.call(columns_of(self._manifest, rows, before)), self._manifest, len(rows)
            )
        except Declined as error:
            if not (half := len(rows) // 2):
                raise InputError(f"Row {before + 1}: the model could not answer: {error.cause}.") from None
        return self._answers(rows[:half], before) + self._answers(rows[half:], before + half)


def columns_of(manifest: Manifest, rows: Rows, before: int = 0) -> dict[str, list[Any]]:
    na, optional = frozenset(token.strip() for token in manifest.na), manifest.optional
    columns: dict[str, list[Any]] = {column.name: [] for column in manifest.inputs}
    for number, row in enumerate(rows, before + 1):
        for column in manifest.inputs:
            try:
                cell = row.get(column.name) if column.name in optional else row[column.name]
                columns[column.name].append(_content(cell) if manifest.takes else _cell(cell, column, na))
            except (KeyError, ValueError) as error:
                raise refusal_of(manifest, row, number, column.name, error) from None
    return columns


def _content(cell: object) -> bytes:
    file = file_in(cell, "a file")
    return file.read_bytes() if isinstance(file, Path) else file


def _cell(cell: object, column: Column, na: frozenset[str]) -> float | str | None:
    if column.type is ColumnType.NUMBER:
        # A float would round a long whole number.
        number = read_number(cell, na)
        return None if math.isnan(number) else cell if type(cell) is int else number
    if column.type is ColumnType.DATETIME:
        moment = read_moment(cell, na)
        return moment.isoformat() if moment else None
    return read_text(cell, na)


def answers_in(reply: Any, manifest: Manifest, count: int) -> list[Answer]:
    """Nothing of a guest's gets past this unless it is what the manifest promises."""
    try:
        if manifest.classes:
            return _classes(reply, manifest.classes, count)
        if (field := manifest.fields[0]) == "value":
            return [{field: value} for value in _numbers(reply["values"], count).tolist()]
        cells = json.loads(json.dumps(reply["texts" if field == "text" else field], allow_nan=False))
        # A lone surrogate is not text.
        json.dumps(cells, ensure_ascii=False).encode()
        if len(cells) != count or {*map(type, cells)} != {str if field == "text" else dict}:
            raise ValueError("it has not one for each row")
        return [{field: cell} for cell in cells]
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        cause = str(error) if type(error) is ValueError else "it has another form"
        raise GuestFailed(f"its answer is not valid ({cause[:100]})") from None


def _classes(reply: Any, classes: tuple[str, ...], count: int) -> list[Answer]:
    places = _numbers(reply["labels"], count) if "labels" in reply else None
    if places is not None and not np.isin(places, np.arange(len(classes))).all():
        raise ValueError("it names a class that the model does not have")
    if places is not None and "probabilities" not in reply:
        shares = (places[:, None] == np.arange(len(classes))).astype(np.float64)
    else:
        shares = _numbers(reply["probabilities"], count, len(classes))
    if shares.min() < 0 or np.abs(shares.sum(axis=1) - 1).max() > 1e-3:
        raise ValueError("its probabilities do not add up to 1")
    chosen = shares.argmax(axis=1) if places is None else places.astype(int)
    return [
        {"label": classes[place], "probabilities": dict(zip(classes, row, strict=True))}
        for place, row in zip(chosen.tolist(), shares.tolist(), strict=True)
    ]


def _numbers(part: Any, *shape: int) -> Matrix:
    numbers = np.asarray(part, dtype=np.float64)
    if numbers.shape != shape:
        raise ValueError(f"it has the shape {numbers.shape}, and not {shape}")
    if not np.isfinite(numbers).all():
        raise ValueError("it holds a number that is not finite")
    return numbers

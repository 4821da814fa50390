"""A model's answers as the lines of a table, for `noria predict`, the client and batches."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd

from noria_components.answer_fields import OUTPUTS, Medium, cells_of, column_names
from noria_components.intake.samples import is_read
from noria_components.labels.media_table import FILE, MD5
from noria_components.shelving.rows import Found
from noria_components.tables.cells import TextTable
from noria_components.tables.reading import typed_table
from noria_components.tables.schema import (
    REGRESSION,
    Column,
    ColumnType,
    Goal,
    Problem,
    ReadOptions,
    Severity,
)
from noria_components.tables.wording import listed, require_columns, warning
from noria_components.training.evaluation import rows_of
from noria_core.errors import Forbidden, NotFound, Refusal, Throttled, Unauthenticated
from noria_pipelines.local.reading import LocalData
from noria_pipelines.market.interfaces import Interface

_ROWS_AT_ONCE, _RAW_ROWS_AT_ONCE = 10_000, 500
Predict = Callable[[list[dict[str, Any]]], list[dict[str, Any]]]


@dataclass(frozen=True)
class Layout:
    """Which columns are read from a file, and which are written."""

    interface: Interface
    keep: Sequence[str] = ()
    intervals: bool = False

    def __post_init__(self) -> None:
        if self.interface.takes and self.keep:
            raise Refusal("--keep is for tables. Each answer of this model names its file.")
        if self.intervals:
            self.interface.require_intervals()

    @property
    def fields(self) -> Sequence[str]:
        if self.interface.takes and self.interface.capability:
            return list(self.interface.capability.answer["properties"])
        is_plain = self.interface.kind == REGRESSION and not self.intervals
        return self.interface.fields[:1] if is_plain else self.interface.fields

    @property
    def header(self) -> list[object]:
        """An answer about a file keeps its fields whole, since it is written as JSON."""
        if self.interface.takes:
            return [FILE, *self.fields]
        return [*self.keep, *column_names(self.fields, self.interface.classes)]

    def reading(self, options: ReadOptions) -> ReadOptions:
        """What was a missing value in training is one here."""
        return options.model_copy(update={"na": (*self.interface.na, *options.na)})

    def kept_and_inputs(
        self, text: TextTable, options: ReadOptions, in_utc: Collection[str] = ()
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The columns to carry through, as they were typed, and the model's inputs.

        `in_utc` are the columns that a dataset has moved to UTC already.
        """
        interface, names = self.interface, [column.name for column in text.columns]
        wanted = [one for one in interface.inputs if one.name in names or one.name not in interface.optional]
        typed = {column.name: column.type for column in wanted}
        require_columns(text.name, names, list(typed), "The model needs it.")
        require_columns(text.name, names, self.keep, "Correct the name given to --keep.")
        # With explicit types, a cell that does not fit is refused with its line.
        strict = options.model_copy(update={"types": typed | options.types})
        # Other columns are not used, so no time goes into finding their types.
        known = [*wanted, *_as_typed(names, typed)]
        table = kept = typed_table(text, strict, Goal(time=interface.time), known)
        if typed.keys() & set(self.keep):
            kept = typed_table(text, options, known=_as_typed(names, {}))
        inputs = table.frame[list(typed)]
        # A model of a series reads a bare time in its own zone.
        if (time := interface.time) and time in (*in_utc, *(one.name for one in table.columns if one.utc)):
            inputs = inputs.assign(**{time: inputs[time].dt.tz_localize("UTC")})
        return kept.frame[list(self.keep)], inputs

    def answered(self, predict: Predict, kept: pd.DataFrame, inputs: pd.DataFrame) -> Iterator[list[object]]:
        most = _RAW_ROWS_AT_ONCE if OUTPUTS in self.fields else _ROWS_AT_ONCE
        fields, size = self.fields, max(len(inputs), 1) if self.interface.together else most
        for start in range(0, len(inputs), size):
            part = slice(start, start + size)
            answers = predict(rows_of(inputs.iloc[part]))
            for cells, answer in zip(kept.iloc[part].fillna("").to_numpy().tolist(), answers, strict=True):
                yield [
                    *cells,
                    *(map(answer.get, fields) if self.interface.takes else cells_of(answer, fields)),
                ]

    def about(self, found: Found, predict: Predict) -> list[object] | str:
        """A capability's line for one file, or else why it is left out."""
        assert self.interface.capability
        try:
            (answer,) = predict([found.read(self.interface.capability.fields)])
        except (Forbidden, NotFound, Throttled, Unauthenticated):
            raise
        except Refusal as refusal:
            return f"{found.place}: {str(refusal).removeprefix('Row 1: ')}"
        return [found.place, *map(answer.get, self.fields)]


def files_in(read: LocalData, medium: Medium) -> tuple[pd.DataFrame, pd.DataFrame, list[Problem]]:
    """The files' names, the model's inputs, and what is left out."""
    frame, of_sounds = read.table.frame, medium == "audio"
    fits = is_read(frame, medium) & ~frame[FILE].isin(read.too_long)
    files, others = frame[fits], frame[FILE][~fits].tolist()
    if files.empty and not of_sounds:
        one = "an image" if medium == "image" else "a video"
        raise Refusal(f"{read.table.name} holds no {medium}s. Give {one}, or a zip or folder of them.")
    if files.empty:
        raise Refusal(f"{read.table.name} holds no whole sounds of up to five minutes. Give at least one.")
    problems = [problem for problem in read.table.problems if problem.severity is not Severity.NOTE]
    if others and not of_sounds:
        problems.append(warning(f"Left out, since they are not {medium}s: {listed(others)}."))
    elif others:
        problems.append(
            warning(f"Left out, since they are not whole sounds of up to five minutes: {listed(others)}.")
        )
    return files[[FILE]], pd.DataFrame({FILE: [read.files[md5] for md5 in files[MD5]]}), problems


def write_lines(
    file: IO[str], header: Sequence[object], lines: Iterable[Sequence[object]], as_json: bool
) -> None:
    """As CSV, or as JSON Lines about files. The header only names their fields, and is not written."""
    if not as_json:
        csv.writer(file, lineterminator="\n").writerows(lines)
        return
    for line in lines:
        file.write(json.dumps(dict(zip(header, line, strict=True)), ensure_ascii=False) + "\n")


def _as_typed(names: Sequence[str], but: dict[str, ColumnType]) -> list[Column]:
    """An id column keeps its cells as they were typed: no zero is lost, and no digit rounded."""
    return [Column(name=name, type=ColumnType.ID) for name in names if name not in but]

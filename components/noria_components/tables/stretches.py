"""Reading a table of any length a stretch at a time, with the result of reading it whole.

What 1.234 or 03/04/2024 means can hang on one cell a million rows away. So a first pass keeps a cell of
each shape in each column, and every stretch is typed with these specimens added below its own rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from noria_components.tables import limits
from noria_components.tables.cells import (
    TextTable,
    clean_name,
    column_places,
    columns_at,
    encode,
    filled_unnamed,
    require_same_columns,
)
from noria_components.tables.formats import Cells, StreamingFormat, format_for
from noria_components.tables.schema import Problem, ReadOptions
from noria_components.tables.sources import Source
from noria_core.errors import Refusal

# A column with more shapes than this holds neither numbers nor dates.
_MOST_SHAPES = 400
_MOST_PROBLEMS = 50
# A shape keeps what tells notations apart: marks, groups of three, leading zeros, and days past 12.
_SHAPING = (
    (r"[0-9]{4,}", "#"),
    (r"[0-9]+:[0-9:]+", ":"),
    (r"\b(1[3-9]|[2-9][0-9])\b", "D"),
    (r"\B0|[1-9]", "9"),
)

# By shape: a cell's text, and its place.
_Specimens = dict[str, tuple[str, str]]


class Survey(BaseModel):
    """What the first pass learns. It can be saved, so that work that is resumed need not repeat the pass."""

    name: str
    options: ReadOptions
    rows: int = 0
    problems: list[Problem] = []
    # For each file, where it has each column.
    places: list[dict[str, int]] = []
    specimens: dict[str, _Specimens] = {}
    native: set[str] = set()
    decimal: str | None = None

    @classmethod
    def of(
        cls, name: str, sources: Sequence[Source], options: ReadOptions, on_rows: Callable[[int], None]
    ) -> Self:
        """`on_rows` hears how many rows have been seen."""
        survey = cls(name=name, options=options)
        for source in sources:
            survey._merge(source, sources[0], survey._look_at(source, on_rows))
        if not survey.specimens:
            raise Refusal(f"{name} is empty: it has no header and no rows.")
        return survey

    def stretches(self, sources: Sequence[Source], skip: int = 0) -> Iterator[tuple[TextTable, slice]]:
        """Each stretch, and which of its rows are its own and come after the table's first `skip`."""
        for source, places in zip(sources, self.places, strict=True):
            for cells in _stretches(source, self.options):
                if skip < len(cells.lines):
                    parts = [(f"{source.name}, {cells.unit}", cells.lines)]
                    table = self._with_specimens(columns_at(source, cells, places))
                    yield replace(table, parts=parts), slice(skip, len(cells.lines))
                skip = max(0, skip - len(cells.lines))

    def sample(self) -> TextTable:
        """The specimens alone. They are typed as the whole table is, and show most of its faults."""
        return self._with_specimens({name: pa.chunked_array([], pa.string()) for name in self.specimens})

    def _with_specimens(self, own: dict[str, pa.ChunkedArray]) -> TextTable:
        height = max(map(len, self.specimens.values()))
        columns = []
        borrowed: dict[tuple[str, str], str] = {}
        for name, specimens in self.specimens.items():
            texts = [text for text, _ in specimens.values()]
            below = pa.array([*texts, *[None] * (height - len(texts))], pa.string())
            columns.append(encode(name, [*own[name].chunks, below], self.options, name in self.native))
            borrowed |= {(name, text): place for text, place in specimens.values()}
        return TextTable(self.name, columns, [], self.decimal, (), borrowed)

    def _look_at(self, source: Source, on_rows: Callable[[int], None]) -> dict[str, _Specimens]:
        # By position, because the names are settled only at the file's end.
        found: dict[int, _Specimens] = defaultdict(dict)
        filled: set[int] = set()
        for cells in _stretches(source, self.options):
            for at, column in enumerate(cells.columns):
                self._collect(found[at], column, f"{source.name}, {cells.unit}", cells)
            filled |= filled_unnamed(cells)
            self.native |= set(map(clean_name, cells.native))
            self.problems += cells.problems[: _MOST_PROBLEMS - len(self.problems)]
            self.rows += len(cells.lines)
            on_rows(self.rows)
        self.decimal = self.decimal if self.places else cells.decimal
        self.places.append(column_places(source, cells.names, filled))
        return {name: found[at] for name, at in self.places[-1].items()}

    def _merge(self, source: Source, first: Source, found: dict[str, _Specimens]) -> None:
        for name, value in source.partition.items():
            if name not in found:
                self._collect(found.setdefault(name, {}), pa.chunked_array([[value]]), source.name, None)
        if source is not first:
            require_same_columns(source, found, first, self.specimens)
        for name, specimens in found.items():
            known = self.specimens.setdefault(name, {})
            known.update([pair for pair in specimens.items() if pair[0] not in known][: _room(known)])

    def _collect(self, known: _Specimens, cells: pa.ChunkedArray, place: str, of: Cells | None) -> None:
        if not _room(known):
            return
        column = encode("", cells.chunks, self.options)
        shapes = column.values
        for pattern, mark in _SHAPING:
            shapes = shapes.str.replace(pattern, mark, regex=True)
        shapes = shapes.drop_duplicates()
        new = shapes[~shapes.isin(list(known))].iloc[: _room(known)]
        for code, shape in zip(new.index, new, strict=True):
            line = f" {of.lines[np.argmax(column.codes == code)]}" if of else ""
            known[shape] = (column.values[code], place + line)


def _room(known: _Specimens) -> int:
    return _MOST_SHAPES - len(known)


def _stretches(source: Source, options: ReadOptions) -> Iterator[Cells]:
    form = format_for(source.suffix)
    if isinstance(form, StreamingFormat):
        yield from form.stretches(source, options)
        return
    limits.require_size(source.name, source.path.stat().st_size)
    cells = form.read(source, options)
    size = limits.stretch_rows(len(cells.names))
    for start in range(0, len(cells.lines) or 1, size):
        yield replace(
            cells,
            columns=[column.slice(start, size) for column in cells.columns],
            lines=cells.lines[start : start + size],
            problems=() if start else cells.problems,
        )

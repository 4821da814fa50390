"""Reading a table of any length a stretch at a time, with the result of reading it whole.

What 1.234 or 03/04/2024 means can hang on one cell a million rows away. So a first pass keeps a cell of
each shape in each column, and every stretch is typed with these specimens added below its own rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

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


class Survey:
    """What the first pass learns. `on_rows` hears how many rows it has seen."""

    def __init__(
        self, name: str, sources: Sequence[Source], options: ReadOptions, on_rows: Callable[[int], None]
    ) -> None:
        self.rows = 0
        self.problems: list[Problem] = []
        self._name, self._options, self._on_rows = name, options, on_rows
        self._places: list[tuple[Source, dict[str, int]]] = []
        self._specimens: dict[str, _Specimens] = {}
        self._native: set[str] = set()
        self._decimal: str | None = None
        for source in sources:
            self._look_at(source)
        if not self._specimens:
            raise Refusal(f"{name} is empty: it has no header and no rows.")

    def stretches(self, skip: int = 0) -> Iterator[tuple[TextTable, slice]]:
        """Each stretch, and which of its rows are its own and come after the table's first `skip`."""
        for source, places in self._places:
            for cells in _stretches(source, self._options):
                if skip < len(cells.lines):
                    parts = [(f"{source.name}, {cells.unit}", cells.lines)]
                    table = self._with_specimens(columns_at(source, cells, places))
                    yield replace(table, parts=parts), slice(skip, len(cells.lines))
                skip = max(0, skip - len(cells.lines))

    def specimens(self) -> TextTable:
        """A short table that is typed as the whole one is, and shows most of what is wrong with it."""
        return self._with_specimens({name: pa.chunked_array([], pa.string()) for name in self._specimens})

    def _with_specimens(self, own: dict[str, pa.ChunkedArray]) -> TextTable:
        height = max(map(len, self._specimens.values()))
        columns, borrowed = [], {}
        for name, specimens in self._specimens.items():
            texts = [text for text, _ in specimens.values()]
            below = pa.array([*texts, *[None] * (height - len(texts))], pa.string())
            columns.append(encode(name, [*own[name].chunks, below], self._options, name in self._native))
            borrowed |= {(name, text): place for text, place in specimens.values()}
        return TextTable(self._name, columns, [], self._decimal, (), borrowed)

    def _look_at(self, source: Source) -> None:
        # By position, because the names are settled only at the file's end.
        found: dict[int, _Specimens] = defaultdict(dict)
        filled: set[int] = set()
        for cells in _stretches(source, self._options):
            for at, column in enumerate(cells.columns):
                self._collect(found[at], column, f"{source.name}, {cells.unit}", cells)
            filled |= filled_unnamed(cells)
            self._native |= set(map(clean_name, cells.native))
            self.problems += cells.problems[: _MOST_PROBLEMS - len(self.problems)]
            self.rows += len(cells.lines)
            self._on_rows(self.rows)
        places = column_places(source, cells.names, filled)
        named = {name: found[at] for name, at in places.items()}
        for name in (name for name in source.partition if name not in named):
            folder = pa.chunked_array([[source.partition[name]]])
            self._collect(named.setdefault(name, {}), folder, source.name, None)
        if self._places:
            require_same_columns(source, named, self._places[0][0], self._specimens)
        else:
            self._decimal = cells.decimal
        self._places.append((source, places))
        for name, specimens in named.items():
            known = self._specimens.setdefault(name, {})
            known.update([pair for pair in specimens.items() if pair[0] not in known][: _room(known)])

    def _collect(self, known: _Specimens, cells: pa.ChunkedArray, place: str, of: Cells | None) -> None:
        if not _room(known):
            return
        column = encode("", cells.chunks, self._options)
        shapes = column.values
        for pattern, mark in _SHAPING:
            shapes = shapes.str.replace(pattern, mark, regex=True)
        shapes = shapes.drop_duplicates()
        for code, shape in shapes[~shapes.isin(list(known))].iloc[: _room(known)].items():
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

"""The cells of every part file, joined into columns of trimmed text that remember where they came from."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noria_components.tables import limits
from noria_components.tables.formats import Cells, format_for
from noria_components.tables.hashing import mix
from noria_components.tables.schema import ALWAYS_MISSING, Problem, ReadOptions
from noria_components.tables.sources import Source
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal


@dataclass(frozen=True)
class TextColumn:
    """Each distinct text once, in order of first appearance, and each row's index into them (-1: missing)."""

    name: str
    values: pd.Series
    codes: NDArray[np.int32]
    native: bool = False

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def respelt(self, texts: pd.Series) -> "TextColumn":
        """This column with each distinct text replaced, which may make some of them one."""
        codes, distinct = pd.factorize(texts)
        merged = np.append(codes, -1).astype(np.int32)[self.codes]
        return replace(self, values=pd.Series(distinct, dtype="str"), codes=merged)

    def spread(self, values: pd.Series) -> pd.Series:
        """Turn one result for each distinct text into one for each row."""
        return pd.Series(values.array.take(self.codes.astype(np.intp), allow_fill=True))


@dataclass(frozen=True)
class TextTable:
    name: str
    columns: list[TextColumn]
    parts: list[tuple[str, NDArray[np.int64]]]
    decimal: str | None
    problems: tuple[Problem, ...]
    # In a stretch of a longer table, rows from its other stretches follow: by column and text, from where.
    borrowed: Mapping[tuple[str, str], str] | None = None

    def first_of(self, column: TextColumn, chosen: NDArray[np.bool_]) -> tuple[str, str]:
        """The place and the text of the first cell whose distinct text is among `chosen`."""
        code = int(chosen.argmax())
        row = int((column.codes == code).argmax())
        for place, lines in self.parts:
            if row < len(lines):
                return f"{place} {lines[row]}", column.values.iloc[code]
            row -= len(lines)
        text = column.values.iloc[code]
        return (self.borrowed or {})[column.name, text], text

    def place_of(self, row: int) -> str:
        for place, lines in self.parts:
            if row < len(lines):
                return f"{place} {lines[row]}"
            row -= len(lines)
        raise IndexError(row)

    @cached_property
    def originals(self) -> NDArray[np.bool_]:
        """Which rows are no copy of an earlier row."""
        key = np.zeros(len(self.columns[0].codes), np.uint64)
        for column in self.columns:
            key = mix(key + column.codes.astype(np.uint64))
        return ~pd.Series(key).duplicated().to_numpy()


def read_text(name: str, sources: Sequence[Source], options: ReadOptions) -> TextTable:
    parts: list[tuple[Source, Cells]] = []
    chunks: dict[str, list[pa.Array]] = {}
    rows = 0
    for source in sources:
        cells = format_for(source.suffix).read(source, options)
        named = _named_columns(source, cells)
        if parts:
            require_same_columns(source, named, sources[0], chunks)
        for key, column in named.items():
            chunks.setdefault(key, []).extend(column.chunks)
        parts.append((source, cells))
        rows += len(cells.lines)
        limits.require_shape(name, rows, len(chunks))
    if not chunks:
        raise Refusal(f"{name} is empty: it has no header and no rows.")
    native = {clean_name(key) for _, cells in parts for key in cells.native}
    return TextTable(
        name=name,
        columns=[encode(key, column, options, key in native) for key, column in chunks.items()],
        parts=[(f"{source.name}, {cells.unit}", cells.lines) for source, cells in parts],
        decimal=parts[0][1].decimal,
        problems=tuple(problem for _, cells in parts for problem in cells.problems),
    )


def require_same_columns(
    source: Source, names: Collection[str], first: Source, wanted: Collection[str]
) -> None:
    if odd := set(names) ^ set(wanted):
        raise Refusal(
            f"{source.name} and {first.name} differ in the columns {listed(sorted(odd))}. Keep only the "
            "parts of one table in the folder; if they have no header, name the columns with --header."
        )


def clean_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().strip("\ufeff\u200b")


def _named_columns(source: Source, cells: Cells) -> dict[str, pa.ChunkedArray]:
    return columns_at(source, cells, column_places(source, cells.names, filled_unnamed(cells)))


def filled_unnamed(cells: Cells) -> set[int]:
    return {
        at
        for at, (name, column) in enumerate(zip(cells.names, cells.columns, strict=True))
        if not clean_name(name) and pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py()
    }


def column_places(source: Source, header: Sequence[str], filled: Collection[int]) -> dict[str, int]:
    """An unnamed column is numbered among the unnamed ones, or left out if it is empty too."""
    names = [clean_name(name) for name in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise Refusal(f"{source.name} has two columns named {quoted(twice[0])}. Rename or remove one.")
    spare = (name for at in range(1, 2 * len(names) + 1) if (name := f"unnamed_{at}") not in names)
    return {name or next(spare): at for at, name in enumerate(names) if name or at in filled}


def columns_at(source: Source, cells: Cells, places: Mapping[str, int]) -> dict[str, pa.ChunkedArray]:
    """With the columns that the file's folders stand for. One that begins in a later stretch is empty."""
    empty = pa.chunked_array([pa.nulls(len(cells.lines), pa.string())])
    named = {name: cells.columns[at] if at < len(cells.columns) else empty for name, at in places.items()}
    for name, value in source.partition.items():
        named.setdefault(name, pa.chunked_array([pa.repeat(value, len(cells.lines))]))
    return named


def encode(name: str, chunks: list[pa.Array], options: ReadOptions, native: bool = False) -> TextColumn:
    missing = [*ALWAYS_MISSING, *(token.strip() for token in options.na)]
    text = pc.utf8_trim_whitespace(pa.chunked_array(chunks, pa.string()).combine_chunks())
    encoded = pc.if_else(pc.is_in(text, pa.array(missing)), None, text).dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()
    column = TextColumn(name, pd.Series(encoded.dictionary, dtype="str"), codes, native)
    if column.values.str.isascii().all():
        return column
    # macOS writes an accented letter as two characters.
    return column.respelt(column.values.str.normalize("NFC"))

"""JSON Lines: one object on each line, in UTF-8 as the format demands."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from noria_components.tables import limits
from noria_components.tables.formats import Cells
from noria_components.tables.schema import ReadOptions
from noria_components.tables.sources import Source
from noria_core.errors import Refusal

_BATCH_ROWS = 5_000
_GAP = re.compile(r"\s*,?\s*")
_ARRAY_END = re.compile(r"\]\s*\Z")


class _Fraction(str):
    """A JSON number kept as it was typed, so that a class called 1.0 keeps its name."""

    __slots__ = ()


_DECODER = json.JSONDecoder(parse_float=_Fraction, parse_int=str, parse_constant=lambda _: None)


class JsonLines:
    suffixes: tuple[str, ...] = (".jsonl", ".ndjson", ".json")

    def read(self, source: Source, options: ReadOptions) -> Cells:
        _require_few_lines(source)
        (cells,) = self.stretches(source, options, whole=True)
        return cells

    def stretches(self, source: Source, options: ReadOptions, whole: bool = False) -> Iterator[Cells]:
        try:
            with source.open() as file, io.TextIOWrapper(file, "utf-8-sig") as text:
                yield from _collect(source.name, _objects(source.name, text), whole)
        except UnicodeError as cause:
            raise Refusal(f"{source.name} is not UTF-8 text, as JSON must be. Save it as UTF-8.") from cause


def _require_few_lines(source: Source) -> None:
    """Counting objects that start a line is far quicker than decoding them."""
    rows = 0
    with source.open() as file:
        while block := file.read(1 << 20):
            rows += block.count(b"\n{")
            limits.require_shape(source.name, rows, 0)


def _objects(name: str, text: io.TextIOWrapper) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text, start=1):
        if line.isspace():
            continue
        try:
            is_array = line.lstrip().startswith("[")
            rows = (
                _elements(_whole_array(name, line, text), number)
                if is_array
                else [(number, _DECODER.decode(line.rstrip()))]
            )
            for place, row in rows:
                if not isinstance(row, dict):
                    raise Refusal(f'{name}, line {place} must hold an object, such as {{"column": "value"}}.')
                yield place, row
        except json.JSONDecodeError as cause:
            raise Refusal(
                f"{name}, line {number + cause.lineno - 1} is not valid JSON ({cause.msg}). "
                "Write one whole object on each line."
            ) from cause
        except RecursionError as cause:
            raise Refusal(f"{name}, line {number} is nested too deeply. Write flat objects.") from cause


def _whole_array(name: str, start: str, text: io.TextIOWrapper) -> str:
    array = start + text.read(limits.MAX_BYTES + 1)
    limits.require_size(name, len(array))
    return array


def _elements(text: str, line: int) -> Iterator[tuple[int, Any]]:
    """Decode a file that is one array an element at a time, which keeps line numbers and saves memory."""
    start, end = 0, text.index("[") + 1
    while (gap := _GAP.match(text, end)) and not _ARRAY_END.match(text, gap.end()):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        value, end = _DECODER.raw_decode(text, start)
        yield line, value


def _collect(name: str, objects: Iterator[tuple[int, dict[str, Any]]], whole: bool) -> Iterator[Cells]:
    chunks: dict[str, list[pa.Array]] = {}
    lines: list[int] = []
    native: set[str] = set()
    while batch := list(islice(objects, _BATCH_ROWS)):
        for key in dict.fromkeys(chain.from_iterable(row for _, row in batch)):
            if key not in chunks:
                limits.require_shape(name, len(lines), len(chunks) + 1)
                chunks[key] = [pa.nulls(len(lines), pa.string())]
        lines += [line for line, _ in batch]
        limits.require_shape(name, len(lines), len(chunks))
        for key, column in chunks.items():
            values = [row.get(key) for _, row in batch]
            kinds = set(map(type, values))
            if _Fraction in kinds:
                native.add(key)
            column.append(pa.array(map(_text, values) if kinds & {bool, list, dict} else values, pa.string()))
        if not whole and len(lines) >= limits.stretch_rows(len(chunks)):
            yield _cells(chunks, lines, native)
            chunks, lines = {key: [] for key in chunks}, []
    yield _cells(chunks, lines, native)


def _cells(chunks: dict[str, list[pa.Array]], lines: list[int], native: set[str]) -> Cells:
    columns = [pa.chunked_array(column, pa.string()) for column in chunks.values()]
    return Cells(list(chunks), columns, np.array(lines, np.int64), native=frozenset(native))


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)

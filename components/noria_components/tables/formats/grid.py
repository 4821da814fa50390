"""From the rows of a CSV file or a sheet to its table: without titles, rules, blank rows and totals."""

import re
from array import array
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noria_components.tables import limits
from noria_components.tables.formats import Cells
from noria_components.tables.formats.header import Row, find_header, holds_units, is_figure
from noria_components.tables.schema import Problem, ReadOptions
from noria_components.tables.wording import counted, note, quoted, warning
from noria_core.errors import Refusal

_HEAD_ROWS = 100
_BATCH_CELLS = 100_000
_RULE = re.compile(r"[-=_+:\s]*(---|===|___)[-=_+:\s]*|```\w*")
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|合计|总计)\s*[:：]?", re.IGNORECASE)


def read_grid(
    name: str, rows: Iterator[tuple[int, Row | pa.Table]], options: ReadOptions, unit: str
) -> Cells:
    """`rows` yields each row with its line number. A table stands for filled rows on consecutive lines."""
    head: list[tuple[int, Row]] = []
    while len(head) < _HEAD_ROWS and (pair := next(rows, None)):
        head += _filled_rows(*pair)
    if not head:
        raise Refusal(f"{name} is empty: it has no header and no rows.")
    limits.require_shape(name, 0, max(sum(map(bool, row)) for _, row in head))
    top = [[cell.strip() for cell in row] for _, row in head]
    names, start = find_header(name, top, options.header)
    body = _Body(name, names, unit)
    if start > 1:
        body.problems.append(note(f"{name}: what stands above {unit} {head[start - 1][0]} is left out."))
    if start and holds_units(top[start:]):
        body.problems.append(note(f"{name}, {unit} {head[start][0]} holds units, and is left out."))
        start += 1
    for line, content in chain(head[start:], rows):
        body.add(line, content)
    return body.finish()


def _filled_rows(line: int, content: Row | pa.Table) -> list[tuple[int, Row]]:
    if isinstance(content, list):
        return [] if _is_blank(content) else [(line, content)]
    return [(line + at, list(row.values())) for at, row in enumerate(content.to_pylist())]


def _is_blank(row: Row) -> bool:
    return all(not cell.strip() or _RULE.fullmatch(cell) for cell in row)


class _Body:
    """Collects the rows under the header, and packs them into Arrow arrays a batch at a time."""

    def __init__(self, name: str, names: Row, unit: str) -> None:
        self.name, self.names, self.unit = name, names, unit
        self.problems: list[Problem] = []
        self.lines = array("q")
        self.short: list[int] = []
        self.batch: list[Row] = []
        self.packed: list[list[pa.Array]] = [[] for _ in names]

    def add(self, first: int, content: Row | pa.Table) -> None:
        width = len(self.names)
        if not isinstance(content, list) and self._is_only_data(content):
            self._pack()
            for chunks, column in zip(self.packed, content.columns, strict=True):
                chunks += column.chunks
            self.lines.extend(range(first, first + len(content)))
            return
        for line, row in _filled_rows(first, content):
            # Parts that were joined end to end repeat the header.
            if [cell.strip() for cell in row] == self.names or (
                len(row) != width and not self._fit(line, row)
            ):
                continue
            if len(self.batch) * width >= _BATCH_CELLS:
                self._pack()
            self.batch.append(row)
            self.lines.append(line)

    def _is_only_data(self, table: pa.Table) -> bool:
        firsts = pc.utf8_trim_whitespace(table.column(0))
        return bool(table.num_columns == len(self.names) and pc.index(firsts, self.names[0]).as_py() < 0)

    def finish(self) -> Cells:
        if self._ends_in_total():
            self.batch.pop()
            self.problems.append(note(f"{self._place(self.lines.pop())} is a total, and is left out."))
        if self.short:
            message = f"{self._place(self.short[0])} has fewer cells than the header"
            self.problems.append(
                warning(f"{message} ({counted(len(self.short), 'such row')}). The rest are read as missing.")
            )
        self._pack()
        columns = [pa.chunked_array(chunks, pa.string()) for chunks in self.packed]
        return Cells(self.names, columns, np.array(self.lines), self.unit, problems=tuple(self.problems))

    def _place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    def _fit(self, line: int, row: Row) -> bool:
        """Bring a row to the header's width, or return False if it is a remark and no row."""
        width = len(self.names)
        if len(row) < width and (row[0].startswith("# ") or _ROW_COUNT.fullmatch(row[0])):
            return False
        if extra := [cell for cell in row[width:] if cell.strip()]:
            raise Refusal(
                f"{self._place(line)} has {len(row)} cells, but the header has {width}: {quoted(extra[0])} "
                "is left over. Put quotes around a cell that holds the separator, or name the right "
                "separator with --sep."
            )
        if any(self.names[len(row) :]):
            self.short.append(line)
        row[:] = row[:width] + [""] * (width - len(row))
        return True

    def _ends_in_total(self) -> bool:
        if len(self.lines) < 3 or not self.batch:
            return False
        last = [cell.strip() for cell in self.batch[-1]]
        at = next(at for at, cell in enumerate(last) if cell)
        figures = [cell for cell in last[at + 1 :] if cell]
        if not (_TOTAL.fullmatch(last[at]) and all(map(is_figure, figures))):
            return False
        # Where the word is one of the column's values, the row is data.
        above = pa.chunked_array([*self.packed[at], [row[at] for row in self.batch[:-1]]], pa.string())
        return bool(pc.index(pc.utf8_trim_whitespace(above), last[at]).as_py() < 0)

    def _pack(self) -> None:
        limits.require_shape(self.name, len(self.lines), len(self.names))
        rows = pa.array(self.batch, pa.list_(pa.string()))
        for at, chunks in enumerate(self.packed):
            chunks.append(pc.list_element(rows, at))
        self.batch = []

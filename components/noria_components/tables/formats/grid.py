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
    name: str, rows: Iterator[tuple[int, Row | pa.Table]], options: ReadOptions, unit: str, whole: bool = True
) -> Iterator[Cells]:
    """The whole table as one stretch, or else several.

    `rows` yields each row with its line number. A table stands for filled rows on consecutive lines.
    """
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
    enough = limits.stretch_rows(len(names))
    for line, content in chain(head[start:], rows):
        body.add(line, content)
        if not whole and len(body.lines) > enough:
            yield body.drain()
    yield body.finish()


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
        self.first_short = self.short_rows = self.drained_rows = 0
        self.drained_totals: list[list[str]] = [[] for _ in names]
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

    def drain(self) -> Cells:
        """Hand over the rows so far, but for a last one that may turn out to be a total."""
        held = (self.lines.pop(), self.batch.pop()) if self.batch else None
        cells = self._cells(())
        for seen, column in zip(self.drained_totals, cells.columns, strict=True):
            texts = pc.utf8_trim_whitespace(column)
            is_total = pc.match_substring_regex(texts, f"^({_TOTAL.pattern})$", ignore_case=True)
            seen += set(texts.filter(is_total).unique().to_pylist()) - set(seen)
        self.drained_rows += len(self.lines)
        self.lines, self.packed = array("q"), [[] for _ in self.names]
        if held:
            self.add(*held)
        return cells

    def finish(self) -> Cells:
        if self._ends_in_total():
            self.batch.pop()
            self.problems.append(note(f"{self._place(self.lines.pop())} is a total, and is left out."))
        if self.short_rows:
            message = f"{self._place(self.first_short)} has fewer cells than the header"
            self.problems.append(
                warning(f"{message} ({counted(self.short_rows, 'such row')}). The rest are read as missing.")
            )
        return self._cells(tuple(self.problems))

    def _cells(self, problems: tuple[Problem, ...]) -> Cells:
        self._pack()
        columns = [pa.chunked_array(chunks, pa.string()) for chunks in self.packed]
        return Cells(self.names, columns, np.array(self.lines, np.int64), self.unit, problems=problems)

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
            self.first_short, self.short_rows = self.first_short or line, self.short_rows + 1
        row[:] = row[:width] + [""] * (width - len(row))
        return True

    def _ends_in_total(self) -> bool:
        if self.drained_rows + len(self.lines) < 3 or not self.batch:
            return False
        last = [cell.strip() for cell in self.batch[-1]]
        at = next(at for at, cell in enumerate(last) if cell)
        figures = [cell for cell in last[at + 1 :] if cell]
        if not (_TOTAL.fullmatch(last[at]) and all(map(is_figure, figures))):
            return False
        # Where the word is one of the column's values, the row is data.
        unpacked = self.drained_totals[at] + [row[at] for row in self.batch[:-1]]
        above = pa.chunked_array([*self.packed[at], unpacked], pa.string())
        return bool(pc.index(pc.utf8_trim_whitespace(above), last[at]).as_py() < 0)

    def _pack(self) -> None:
        limits.require_shape(self.name, len(self.lines), len(self.names))
        rows = pa.array(self.batch, pa.list_(pa.string()))
        for at, chunks in enumerate(self.packed):
            chunks.append(pc.list_element(rows, at))
        self.batch = []

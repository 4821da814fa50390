"""From the rows of a CSV file or a sheet to its table: without titles, rules, blank rows and totals."""

import re
from array import array
from collections.abc import Iterator
from itertools import chain, islice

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


def read_grid(name: str, rows: Iterator[tuple[int, Row]], options: ReadOptions, unit: str) -> Cells:
    """`rows` yields each row with its line number."""
    filled = (pair for pair in rows if not _is_blank(pair[1]))
    head = list(islice(filled, _HEAD_ROWS))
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
    body.extend(chain(head[start:], filled))
    return body.finish()


def _is_blank(row: Row) -> bool:
    # The first character clears nearly every row, which spares a million joins.
    if row and row[0][:1].isalnum():
        return False
    text = "".join(row).strip()
    return not text or all(_RULE.fullmatch(cell) or not cell.strip() for cell in row)


class _Body:
    """Collects the rows under the header, and packs them into Arrow arrays a batch at a time."""

    def __init__(self, name: str, names: Row, unit: str) -> None:
        self.name, self.names, self.unit = name, names, unit
        self.problems: list[Problem] = []
        self.lines = array("q")
        self.short: list[int] = []
        self.batch: list[Row] = []
        self.packed: list[list[pa.Array]] = [[] for _ in names]

    def extend(self, rows: Iterator[tuple[int, Row]]) -> None:
        width, batch_rows = len(self.names), _BATCH_CELLS // len(self.names) + 1
        for line, row in rows:
            if row == self.names or (len(row) != width and not self._fit(line, row)):
                continue
            if len(self.batch) >= batch_rows:
                self._pack()
            self.batch.append(row)
            self.lines.append(line)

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
        if len(self.lines) < 3:
            return False
        last = [cell.strip() for cell in self.batch[-1]]
        at = next(at for at, cell in enumerate(last) if cell)
        figures = [cell for cell in last[at + 1 :] if cell]
        is_category = any(row[at].strip() == last[at] for row in self.batch[:-1])
        return bool(_TOTAL.fullmatch(last[at]) and all(map(is_figure, figures)) and not is_category)

    def _pack(self) -> None:
        limits.require_shape(self.name, len(self.lines), len(self.names))
        rows = pa.array(self.batch, pa.list_(pa.string()))
        for at, chunks in enumerate(self.packed):
            chunks.append(pc.list_element(rows, at))
        self.batch = []

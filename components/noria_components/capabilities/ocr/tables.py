"""The tables of a document, as cells."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Cell, Table
from noria_components.capabilities.ocr.cards import Paper, Tables
from noria_components.capabilities.ocr.grids import Grid, Span, ruled_grids
from noria_components.capabilities.ocr.pages import Line, Page, edges_of
from noria_components.capabilities.ocr.reading import Reader
from noria_components.capabilities.ocr.structure import Structure
from noria_components.runtime.ocr.regions import Region, page_text, rows_of

_INK = 60  # Out of 255, from the paper.


class TableReader:
    def __init__(self, weights: Path) -> None:
        self._reader, self._structure = Reader(weights), Structure(weights)

    def answer(self, row: Paper) -> Tables:
        tables = []
        for page in map(Page.level, self._reader.pages(row)):
            ruled = [
                grid for grid in ruled_grids(page.image, page.line_height) if len(_inside(page, grid)) > 1
            ]
            for grid in sorted([*ruled, *self._structure.grids(page, ruled)], key=lambda grid: grid.ys[0]):
                tables.append(table_of(page, grid, self._reader))
        return Tables(tables=tables)


def table_of(page: Page, grid: Grid, reader: Reader) -> Table:
    owners = np.zeros((len(grid.ys) - 1, len(grid.xs) - 1), int)
    for number, span in enumerate(grid.spans):
        owners[span.window] = number
    held: dict[int, list[Line]] = defaultdict(list)
    for line in _inside(page, grid):
        row = owners[_place(grid.ys, line.region.y)]
        walls = [grid.xs[column + 1] for column in np.flatnonzero(np.diff(row))]
        pieces = _pieces(page, line.region, walls, grid.is_ruled)
        for piece in reader.lines(page.image, pieces) if len(pieces) > 1 else [line]:
            held[row[_place(grid.xs, piece.region.x)]].append(piece)
    cells = [_cell(page, grid, span, held[number]) for number, span in enumerate(grid.spans)]
    return Table(cells=cells, page=page.number)


def _inside(page: Page, grid: Grid) -> list[Line]:
    return [line for line in page.lines if grid.holds(line.region)]


def _place(borders: Sequence[float], at: float) -> int:
    return bisect.bisect(borders, at, 1, len(borders) - 1) - 1


def _pieces(page: Page, region: Region, walls: Sequence[float], is_ruled: bool) -> list[Region]:
    """The finder joins two cells' texts that nearly touch. A rule or a white gap parts them."""
    left, top, right, bottom = edges_of(region)
    rim = 0.5 * region.height
    cuts = [
        x for x in walls if left + rim < x < right - rim and (is_ruled or _is_white(page, x, top, bottom))
    ]
    inset = region.height / 12
    sides = itertools.pairwise([left - inset, *cuts, right + inset])
    return [Region.upright(start + inset, top, end - inset, bottom) for start, end in sides]


def _is_white(page: Page, x: float, top: float, bottom: float) -> bool:
    rim = (bottom - top) / 4
    patch = np.asarray(page.image.crop((x - rim, top + rim, x + rim, bottom - rim)).convert("L"))
    return not patch.size or int(np.ptp(patch)) < _INK


def _cell(page: Page, grid: Grid, span: Span, lines: Sequence[Line]) -> Cell:
    text = page_text(rows_of([line.region for line in lines]), [line.text for line in lines])
    return Cell(**span._asdict(), text=text, xyxy=page.shown(grid.region(span)))

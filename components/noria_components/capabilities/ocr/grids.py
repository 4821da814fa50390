"""A table's grid, and how it is read off the rules where a table has them all."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from noria_components.runtime.ocr.regions import Region

Mask = NDArray[np.bool_]

MOST_CELLS = 5000

_EDGE = 24  # Out of 255, so that a grey rule or a shaded row counts.
_WALL = 0.7


class Span(NamedTuple):
    row: int
    column: int
    rows: int = 1
    columns: int = 1

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.row, self.row + self.rows), slice(self.column, self.column + self.columns)


@dataclass(frozen=True)
class Grid:
    xs: list[float]
    ys: list[float]
    spans: list[Span]
    """They cover it, in reading order."""
    is_ruled: bool

    def holds(self, region: Region) -> bool:
        return self.xs[0] <= region.x < self.xs[-1] and self.ys[0] <= region.y < self.ys[-1]

    def region(self, span: Span) -> Region:
        right, bottom = self.xs[span.column + span.columns], self.ys[span.row + span.rows]
        return Region.upright(self.xs[span.column], self.ys[span.row], right, bottom)


def spans_between(joins_right: Mask, joins_down: Mask) -> list[Span]:
    """Both have a row for each row and a column for each column. Only rectangles come of it."""
    taken, spans = np.zeros_like(joins_right), []
    height, width = taken.shape
    for row, column in itertools.product(range(height), range(width)):
        if taken[row, column]:
            continue
        right, bottom = column + 1, row + 1
        while right < width and joins_right[row, right - 1] and not taken[row, right]:
            right += 1
        while bottom < height and joins_down[bottom - 1, column:right].all():
            bottom += 1
        taken[row:bottom, column:right] = True
        spans.append(Span(row, column, bottom - row, right - column))
    return spans


def ruled_grids(page: Image.Image, line_height: float) -> Iterator[Grid]:
    """Those of a level page with at least two rows and two columns."""
    grey = np.asarray(page.convert("L"), np.int16)
    level, upright = _rules(grey, line_height, 2.5), _rules(grey.T, line_height, 1.2).T
    frames, _ = ndimage.label(ndimage.maximum_filter(level | upright, 5))
    for number, window in enumerate(ndimage.find_objects(frames), 1):
        own = frames[window] == number
        across, down = level[window] & own, upright[window] & own
        ys, xs = _places(across.any(axis=1), line_height), _places(down.any(axis=0), line_height)
        if min(len(xs), len(ys)) < 3 or len(xs) * len(ys) > MOST_CELLS:
            continue
        spans = spans_between(~_walls(down, xs, ys), ~_walls(across.T, ys, xs).T)
        top, left = (part.start for part in window)
        if len(spans) >= 4:
            yield Grid([left + sum(x) / 2 for x in xs], [top + sum(y) / 2 for y in ys], spans, is_ruled=True)


def _rules(grey: NDArray[np.int16], line_height: float, heights: float) -> Mask:
    """The level edges that run this far. Those of letters end sooner, and a crossing rule leaves a gap."""
    padded = np.pad(grey, ((1, 1), (0, 0)), constant_values=int(np.median(grey[::16, ::16])))
    edges = ndimage.maximum_filter1d(np.abs(padded[2:] - padded[:-2]) > _EDGE, 3, axis=0)
    pieces = _runs(edges, 0.8 * line_height)
    return _runs(ndimage.minimum_filter1d(ndimage.maximum_filter1d(pieces, 7), 7), heights * line_height)


def _runs(mask: Mask, length: float) -> Mask:
    least = int(length) | 1
    runs: Mask = ndimage.maximum_filter1d(ndimage.minimum_filter1d(mask, least, mode="constant"), least)
    return runs


def _places(marked: Mask, line_height: float) -> list[tuple[int, int]]:
    """Where each rule starts and ends. A double one is one, and an open side counts as one."""
    at = np.concatenate([[0], np.flatnonzero(marked), [len(marked) - 1]])
    return [
        (int(run[0]), int(run[-1]) + 1)
        for run in np.split(at, np.flatnonzero(np.diff(at) > line_height / 3) + 1)
    ]


def _walls(rules: Mask, xs: list[tuple[int, int]], ys: list[tuple[int, int]]) -> Mask:
    """Whether each cell has a rule on its right."""
    return np.array(
        [
            [rules[top:bottom, slice(*x)].any(axis=1).mean() > _WALL for x in xs[1:]]
            for (_, top), (bottom, _) in itertools.pairwise(ys)
        ]
    )

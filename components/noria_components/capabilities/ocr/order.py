"""Puts a page's lines in reading order: down each column of prose, and across tables, forms and receipts."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from noria_components.capabilities.ocr.cards import Order
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.ocr.regions import Region, centres_of, rows_of

Places = NDArray[np.intp]

_FEWEST_LINES = 3
# In heights of a line: how long one of prose is, the white across a page that ends its columns,
# and how far apart two lines of one row can be.
PROSE, _BREAK, _ABREAST = 8.0, 3.0, 0.2
_DEEPEST = 12


def in_order(regions: Sequence[Region], order: Order = "auto") -> list[list[int]]:
    """The regions' places, in rows."""
    if order == "rows" or not regions:
        return rows_of(regions)
    centres, halves = centres_of(regions).T, np.array([(one.width, one.height) for one in regions]) / 2
    layout = _Layout(np.hstack([centres - halves, centres + halves]), is_forced=order == "columns")
    return [
        block[row].tolist()
        for block in layout.blocks(np.arange(len(regions)))
        for row in rows_of([regions[place] for place in block])
    ]


class _Layout:
    def __init__(self, boxes: Matrix, is_forced: bool) -> None:
        self._left, self._top, self._right, self._bottom = boxes.T
        self._middle, self._is_forced = (self._top + self._bottom) / 2, is_forced
        self._height = max(1.0, float(np.median(self._bottom - self._top)))

    def blocks(self, places: Places, depth: int = 0) -> Iterator[Places]:
        """Cuts at the longest gutter, and then within each of the four parts that this leaves."""
        places = places[np.argsort(self._middle[places], kind="stable")]
        cuts = self._gutters(places) if depth < _DEEPEST else ()
        for start, end, x in sorted(cuts, key=lambda cut: cut[0] - cut[1]):
            is_left = self._right[section := places[start:end]] <= x
            if self._are_columns(section[is_left], section[~is_left]):
                for part in (places[:start], section[is_left], section[~is_left], places[end:]):
                    yield from self.blocks(part, depth + 1)
                return
        yield places

    def _gutters(self, places: Places) -> Iterator[tuple[int, int, float]]:
        """Each run of lines that none crosses, just before where some line starts."""
        if len(places) < 2 * _FEWEST_LINES:
            return
        white = self._top[places][1:] - np.maximum.accumulate(self._bottom[places])[:-1]
        breaks, step = np.flatnonzero(white > _BREAK * self._height) + 1, self._height / 4
        for x in (np.unique(self._left[places] // step) * step - 1).tolist():
            across = np.flatnonzero((self._left[places] < x) & (self._right[places] > x))
            ends = np.unique(np.concatenate([[0, len(places)], breaks, across, across + 1]))
            for at in np.flatnonzero(np.diff(ends) >= 2 * _FEWEST_LINES):
                yield int(ends[at]), int(ends[at + 1]), x

    def _are_columns(self, one: Places, other: Places) -> bool:
        """Both are prose, or one is and the other does not keep to its rows, as the side bar of a résumé."""
        few, many = sorted((one, other), key=len)
        if len(few) < _FEWEST_LINES:
            return False
        middles = self._middle[many]
        if self._middle[few[0]] > middles[-1] or self._middle[few[-1]] < middles[0]:
            return False
        prose = [
            np.median(self._right[side] - self._left[side]) >= PROSE * self._height for side in (few, many)
        ]
        if self._is_forced or all(prose):
            return True
        return any(prose) and self._share_abreast(few, middles) < 0.6

    def _share_abreast(self, places: Places, middles: Matrix) -> float:
        near = self._middle[places] + np.array([[-_ABREAST], [_ABREAST]]) * self._height
        first, last = np.searchsorted(middles, near)
        return float((last > first).mean())

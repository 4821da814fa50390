"""Finds tables that lack rules, and their rows and columns, with the two Table Transformer networks."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from noria_components.capabilities.ocr.cards import TABLE_FINDER, TABLE_PARTS
from noria_components.capabilities.ocr.grids import Grid, spans_between
from noria_components.capabilities.ocr.order import PROSE
from noria_components.capabilities.ocr.pages import Page, edges_of
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.ocr.regions import Region
from noria_components.runtime.sessions import open_file

TABLE, COLUMN, ROW, HEADING, SPANNING = 0, 1, 2, 4, 5

_SIDE = 800
_SURE = 0.5


class Part(NamedTuple):
    label: int
    score: float
    box: Matrix


class Network:
    def __init__(self, file: Path) -> None:
        self._session = open_file(file)

    def __call__(self, image: Image.Image, margin: int) -> list[Part]:
        """The surest first. It learnt from tables with white round them."""
        framed = ImageOps.expand(image, margin, "white")
        size = [max(64, round(side * _SIDE / max(framed.size))) for side in framed.size]
        (guesses,) = self._session.run(
            None, {"input": np.asarray(framed.resize(size, Image.Resampling.BILINEAR))[None]}
        )
        centres, halves, chances = guesses[:, :2], guesses[:, 2:4] / 2, guesses[:, 4:]
        corners = np.hstack([centres - halves, centres + halves]) * (framed.size * 2) - margin
        parts = [
            Part(int(own.argmax()), float(own.max()), box) for own, box in zip(chances, corners, strict=True)
        ]
        return sorted((part for part in parts if part.score >= _SURE), key=lambda part: -part.score)


class Structure:
    def __init__(self, weights: Path) -> None:
        self._find, self._take_apart = (
            Network(weights / f"{one.folder}.onnx") for one in (TABLE_FINDER, TABLE_PARTS)
        )

    def grids(self, page: Page, ruled: Sequence[Grid]) -> Iterator[Grid]:
        """Of the tables that are not among the ruled ones."""
        known, regions = list(ruled), [line.region for line in page.lines]
        if sum(not any(grid.holds(one) for grid in known) for one in regions) < 4:
            return
        for table in self._find(page.image, max(page.image.size) // 10):
            inside = _within(regions, table.box, page.line_height / 2)
            is_known = any(grid.holds(one) for grid in known for one in inside)
            if table.label != TABLE or is_known or len(inside) < 4:
                continue
            if not _is_prose(inside) and (grid := self._grid(page, inside)):
                known.append(grid)
                yield grid

    def _grid(self, page: Page, regions: Sequence[Region]) -> Grid | None:
        edges, rim = np.array([edges_of(one) for one in regions]), page.line_height / 4
        box = np.array([*edges[:, :2].min(axis=0) - rim, *edges[:, 2:].max(axis=0) + rim])
        left, top, right, bottom = box.clip(0, page.image.size * 2).round().tolist()
        parts = self._take_apart(page.image.crop((left, top, right, bottom)), round(2 * page.line_height))
        return grid_of([part._replace(box=part.box + (left, top) * 2) for part in parts], edges)


def grid_of(parts: Sequence[Part], texts: Matrix) -> Grid | None:
    """`texts` has the edges of the table's lines. A row or a column without any is none."""
    xs, ys = _borders(parts, COLUMN, texts, axis=0), _borders(parts, ROW, texts, axis=1)
    if min(len(xs), len(ys)) < 3:
        return None
    middles = [np.convolve(borders, (0.5, 0.5), "valid") for borders in (xs, ys)]
    owners = np.arange((len(ys) - 1) * (len(xs) - 1)).reshape(len(ys) - 1, -1)
    spanning = [part.box for part in parts if part.label in (SPANNING, HEADING)]
    for number, (left, top, right, bottom) in enumerate(reversed(spanning), 1):
        across, down = (middles[0] > left) & (middles[0] < right), (middles[1] > top) & (middles[1] < bottom)
        owners[np.ix_(down, across)] = -number
    joins = (owners == np.roll(owners, -1, axis) for axis in (1, 0))
    return Grid(xs, ys, spans_between(*joins), is_ruled=False)


def _borders(parts: Sequence[Part], label: int, texts: Matrix, axis: int) -> list[float]:
    centres, kept = texts[:, axis::2].mean(axis=1), list[tuple[float, float]]()
    free = np.ones(len(centres), bool)
    for start, end in (part.box[axis::2].tolist() for part in parts if part.label == label):
        inside = (centres >= start) & (centres < end)
        if 2 * (inside & free).sum() > inside.sum():
            kept.append((start, end))
            free &= ~inside
    between = [(one[1] + other[0]) / 2 for one, other in itertools.pairwise(sorted(kept))]
    return sorted([float(texts[:, axis].min()), *between, float(texts[:, axis + 2].max())])


def _is_prose(regions: Sequence[Region]) -> bool:
    """The finder takes two columns of text for a table, but few of their lines are short."""
    return float(np.percentile([one.width / one.height for one in regions], 25)) >= PROSE


def _within(regions: Sequence[Region], box: Matrix, slack: float) -> list[Region]:
    left, top, right, bottom = box + np.array([-1, -1, 1, 1]) * slack
    return [
        one
        for one in regions
        if top < one.y < bottom and left < one.x + one.width / 2 and one.x - one.width / 2 < right
    ]

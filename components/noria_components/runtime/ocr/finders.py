"""Finds the lines of a page. SciPy is imported only by models that read pages."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noria_components.runtime.detection.boxes import Boxes, Floats
from noria_components.runtime.detection.detector import Detector, Settings, Size, pick
from noria_components.runtime.ocr.recogniser import bgr
from noria_components.runtime.ocr.regions import Region
from noria_components.runtime.sessions import open_session

STRIP = 8  # The side of one of CTPN's cells, in the canvas's pixels.
MOST_LINES = 1000

# PP-OCR's own settings.
_SHORTER_SIDE, _LONGEST_SIDE, _STEP = 736, 2000, 32
_INK, _SURE, _THINNEST, _GROWTH = 0.3, 0.5, 3, 1.6
_MOST_ZOOM = 4

_SURE_STRIP, _SAME_LINE = 0.4, 0.6
_REACH = 2  # In cells.


class PretrainedFinder:
    """PP-OCR's network marks the core of each line (Liao et al., DB), which is then grown to its size."""

    def __init__(self, network: bytes, gpu_memory_mb: int = 0) -> None:
        self._session = open_session(network, gpu_memory_mb)

    def __call__(self, page: Image.Image) -> list[Region]:
        zoom = min(max(1, _SHORTER_SIDE / min(page.size)), _LONGEST_SIDE / max(page.size), _MOST_ZOOM)
        width, height = (_STEP * max(1, round(side * zoom / _STEP)) for side in page.size)
        pixels = bgr(page.resize((width, height), Image.Resampling.BILINEAR))
        heat = self._session.run(None, {self._session.get_inputs()[0].name: pixels[None]})[0][0, 0]
        return grown_cores(heat, page.size)


class TrainedFinder:
    def __init__(self, network: bytes, settings: Settings, strips: bool, gpu_memory_mb: int = 0) -> None:
        self._detector, self._pick = (
            Detector(network, settings, gpu_memory_mb),
            join_strips if strips else pick,
        )

    def __call__(self, page: Image.Image) -> list[Region]:
        return regions_of(self._pick(self._detector.candidates(page), page.size, self._detector.settings))


def regions_of(boxes: Boxes) -> list[Region]:
    return [Region.upright(*corners) for corners in boxes.corners.tolist()]


def grown_cores(heat: Floats, size: Size) -> list[Region]:
    """The largest first, in the pixels of a page of this size."""
    from scipy import ndimage

    marked = ndimage.maximum_filter(heat > _INK, 2)
    cores, _ = ndimage.label(marked, np.ones((3, 3)))
    windows, scale, regions = ndimage.find_objects(cores), np.divide(size, heat.shape[::-1]), []
    for core in np.argsort(-np.bincount(cores.ravel())[1:], kind="stable")[:MOST_LINES]:
        down, across = window = windows[core]
        rows, columns = np.nonzero(cores[window] == core + 1)
        found = Region.around(np.column_stack([columns + across.start, rows + down.start]) * scale)
        is_sure = heat[window][rows, columns].mean() >= _SURE
        if is_sure and min(found.width, found.height) >= _THINNEST * scale.min():
            rim = _GROWTH * found.width * found.height / (found.width + found.height)
            regions.append(replace(found, width=found.width + rim, height=found.height + rim))
    return regions


def join_strips(candidates: Floats, size: Size, settings: Settings) -> Boxes:
    """CTPN proposes a narrow strip of a line for each cell. Near ones at one height are a line."""
    from scipy.sparse import coo_array, csgraph

    places = np.flatnonzero(candidates[:, 4] >= _SURE_STRIP)
    strips, across = candidates[places], settings.canvas[0] // STRIP
    if not len(strips):
        return pick(strips, size, settings)
    pairs = _neighbours(places // across, places % across)
    tops, bottoms = np.sort(strips[pairs, 1], axis=0), np.sort(strips[pairs, 3], axis=0)
    pairs = pairs[:, bottoms[0] - tops[1] >= _SAME_LINE * (bottoms[1] - tops[0])]
    _, line = csgraph.connected_components(
        coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(strips), len(strips))), directed=False
    )
    lines = np.column_stack([np.bincount(line, part) / np.bincount(line) for part in strips.T])
    np.minimum.at(lines[:, 0], line, strips[:, 0])
    np.maximum.at(lines[:, 2], line, strips[:, 2])
    return pick(lines.astype(np.float32), size, settings)


def _neighbours(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """A column for each pair of cells within reach of each other, and for each cell with itself."""
    grid = np.full((rows.max() + 1 + _REACH, columns.max() + 1 + _REACH), -1)
    grid[rows, columns] = own = np.arange(len(rows))
    steps = itertools.product(range(-_REACH, _REACH + 1), range(_REACH + 1))
    pairs = np.hstack([(own, grid[rows + down, columns + right]) for down, right in steps])
    return pairs[:, pairs[1] >= 0]

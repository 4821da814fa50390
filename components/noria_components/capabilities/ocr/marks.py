"""Locates seals by their colour and outline, and signatures by their strokes and the words beside them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from noria_components.capabilities.ocr.cards import MarkSort
from noria_components.capabilities.ocr.finding import any_of
from noria_components.capabilities.ocr.imprints import Ink, outline_of
from noria_components.capabilities.ocr.pages import Line, Page, edges_of
from noria_components.runtime.ocr.regions import Region

Mask = NDArray[np.bool_]
Window = tuple[slice, slice]

_CUES = (
    "签字",
    "签名",
    "签署",
    "签章",
    "经办人",
    "代表人",
    "signature",
    "signed",
    "signed by",
    "sincerely",
    "by:",
)
_LONGEST_SIDE = 2400
_TINT, _DARK = 0.12, 0.35
_SMALLEST_SEAL = 48
_MOST = 20
_EIGHT = np.ones((3, 3))


@dataclass(frozen=True)
class Mark:
    sort: MarkSort
    region: Region
    ink: Ink
    score: float
    """How much of a seal's border shows. For a signature, 1 beside a word such as "Signed", and else 0.5."""


class Inks:
    """How much red, how much blue, and how much of any ink but red each pixel has."""

    def __init__(self, image: Image.Image) -> None:
        self.step = -(-max(image.size) // _LONGEST_SIDE)
        small = image.reduce(self.step)
        coarse = small.reduce(max(1, max(small.size) // 60)).filter(ImageFilter.MaxFilter(9))
        paper = np.asarray(coarse.resize(small.size, Image.Resampling.BILINEAR), np.float32).clip(1)
        red, green, blue = (np.asarray(small, np.float32) / paper).clip(0, 1).transpose(2, 0, 1)
        self.red: Ink = (red - np.maximum(green, blue)).clip(0)
        self.blue: Ink = (blue - np.maximum(red, green)).clip(0)
        self.dark: Ink = 1 - red

    def region(self, window: Window) -> Region:
        down, across = window
        return Region.upright(
            *(self.step * edge for edge in (across.start, down.start, across.stop, down.stop))
        )

    def window(self, region: Region) -> Window:
        left, top, right, bottom = (max(0, round(edge / self.step)) for edge in edges_of(region))
        return slice(top, bottom), slice(left, right)


def marks_of(page: Page) -> list[Mark]:
    inks = Inks(page.image)
    seals = [*_seals(inks, inks.red), *(blue := list(_seals(inks, inks.blue)))]
    for seal in blue:
        inks.dark[inks.window(seal.region)] = 0
    return list(itertools.islice(itertools.chain(seals, _signatures(inks, page)), _MOST))


def lone_mark(page: Page) -> list[Mark]:
    """A picture of thin strokes and next to no print is itself the mark."""
    if len(page.lines) > 2 or not (mark := cropped_mark(page.image)):
        return []
    is_thin = not ndimage.minimum_filter(mark.ink > 0.5, max(5, min(mark.ink.shape) // 4)).any()
    is_print = mark.sort == "signature" and any(line.score > 0.98 for line in page.lines)
    return [replace(mark, score=0.5)] if is_thin and mark.ink.mean() < 0.4 and not is_print else []


def cropped_mark(image: Image.Image, sort: MarkSort | None = None) -> Mark | None:
    """Of a picture that shows only a seal or a signature, in any colour."""
    inks = Inks(image)
    if sort != "signature" and (seals := [*_seals(inks, inks.red), *_seals(inks, inks.blue)]):
        return max(seals, key=lambda seal: seal.ink.size)
    ink = np.maximum(inks.dark, inks.red)
    mask = _without_specks(ink > _DARK)
    if mask.sum() < 30:
        return None
    window = ndimage.find_objects(mask.astype(np.int8))[0]
    is_seal = sort == "seal" or (sort is None and _border(mask[window]) > 0.9)
    return Mark("seal" if is_seal else "signature", inks.region(window), _stretched(ink, mask, window), 1.0)


def _seals(inks: Inks, tint: Ink) -> Iterator[Mark]:
    """A border of one colour, which print may cross, with something in it."""
    mask = tint > _TINT
    if not mask.any():
        return
    joined = ndimage.binary_fill_holes(ndimage.maximum_filter(mask, max(5, max(mask.shape) // 150)))
    # Opening parts a seal from a rule or a heading of its colour.
    bodies = ndimage.maximum_filter(ndimage.minimum_filter(joined, 25), 25)
    open_ones = ndimage.maximum_filter(
        mask & ~ndimage.maximum_filter(bodies, 9), max(9, max(mask.shape) // 80)
    )
    found: list[Window] = []
    for groups in (open_ones | bodies, bodies):
        for window, own in _parts(groups):
            ink = mask[window] & own
            is_new = not any(_overlap(window, other) for other in found)
            if is_new and _has_a_seals_size(ink) and (border := _border(ink)) > 0.7:
                found.append(window)
                whole = np.zeros_like(mask)
                whole[window] = ink
                tight = ndimage.find_objects(whole.astype(np.int8))[0]
                yield Mark("seal", inks.region(tight), _stretched(tint, whole, tight), round(border, 4))


def _has_a_seals_size(ink: Mask) -> bool:
    return min(ink.shape) >= max(_SMALLEST_SEAL, max(ink.shape) / 3.5) and 0.06 < float(ink.mean()) < 0.6


def _border(ink: Mask) -> float:
    """The share of its outline that is inked. It is 0 for an empty frame."""
    outline = outline_of(ink)
    points = shapely.get_coordinates(
        shapely.line_interpolate_point(outline.exterior, np.arange(0, 1, 0.01), normalized=True)
    )
    columns, rows = points.round().clip(0, np.subtract(ink.shape[::-1], 1)).astype(int).T
    inner = ink[tuple(slice(side // 5, -side // 5) for side in ink.shape)]
    near = ndimage.maximum_filter(ink, max(5, min(ink.shape) // 20))
    return float(near[rows, columns].mean()) if inner.size and inner.mean() > 0.02 else 0.0


def _signatures(inks: Inks, page: Page) -> Iterator[Mark]:
    height = page.line_height / inks.step
    cues = [cue for line in page.lines if (cue := _cue(line))]
    mask = _without_rules(inks.dark > _DARK, height)
    for cue in cues:
        mask[inks.window(cue)] &= inks.blue[inks.window(cue)] > _TINT
    strokes = _large_strokes(mask, height)
    for line in page.lines:
        if line.score > 0.9 and not strokes[window := inks.window(line.region)].any():
            mask[window] = False
    for window, own in _parts(ndimage.maximum_filter(mask, (int(height / 4) + 1, int(height) + 1))):
        if not (strokes[window] & own).any():
            continue
        whole = np.zeros_like(mask)
        whole[window] = mask[window] & own
        region = inks.region(tight := ndimage.find_objects(whole.astype(np.int8))[0])
        is_cued = any(_is_beside(region, cue) for cue in cues)
        if (is_cued or inks.blue[whole].mean() > _TINT) and region.height < 8 * page.line_height:
            yield Mark("signature", region, _stretched(inks.dark, whole, tight), 1.0 if is_cued else 0.5)


def _cue(line: Line) -> Region | None:
    """The part of the line up to its cue's end. The rest may be the signature, found as one line with it."""
    if not (word := any_of(_CUES).search(line.text)):
        return None
    end = len(line.text) - len(line.text[word.end() :].lstrip(")）:："))
    widths = [0.5 if letter.isascii() else 1.0 for letter in line.text]
    left, top, right, bottom = edges_of(line.region)
    return Region.upright(left, top, left + (right - left) * sum(widths[:end]) / sum(widths), bottom)


def _is_beside(region: Region, cue: Region) -> bool:
    across = abs(region.x - cue.x) - (region.width + cue.width) / 2
    down = abs(region.y - cue.y) - (region.height + cue.height) / 2
    return across < 8 * cue.height and down < 1.5 * cue.height


def _large_strokes(mask: Mask, height: float) -> Mask:
    """Thin, and taller than a printed character."""
    strokes = np.zeros_like(mask)
    for window, own in _parts(mask):
        if own.shape[0] > 0.95 * height and own.shape[1] > 0.3 * height and own.mean() < 0.35:
            strokes[window] |= own
    return strokes


def _without_rules(mask: Mask, height: float) -> Mask:
    length = int(4 * height) | 1
    rules = [
        ndimage.maximum_filter(ndimage.minimum_filter(mask, shape), np.add(shape, 2))
        for shape in ((1, length), (length, 1))
    ]
    # A stroke that crosses a rule stays in one piece.
    crossing = ndimage.binary_closing(mask & ~rules[0], np.ones((9, 1))) & mask
    return _without_specks((mask & ~rules[0] | crossing) & ~rules[1])


def _without_specks(mask: Mask) -> Mask:
    labels, _ = ndimage.label(mask, _EIGHT)
    kept: Mask = mask & (np.bincount(labels.ravel()) > 8)[labels]
    return kept


def _parts(mask: Mask) -> Iterator[tuple[Window, Mask]]:
    labels, _ = ndimage.label(mask, _EIGHT)
    for number, window in enumerate(ndimage.find_objects(labels), 1):
        yield window, labels[window] == number


def _overlap(one: Window, other: Window) -> bool:
    return all(a.start < b.stop and b.start < a.stop for a, b in zip(one, other, strict=True))


def _stretched(ink: Ink, mask: Mask, window: Window) -> Ink:
    own = ink[window] * ndimage.maximum_filter(mask[window], 3)
    stretched: Ink = (own / np.percentile(own[mask[window]], 75)).clip(0, 1).astype(np.float32)
    return stretched

"""Compares the ink of two seals or two signatures, whatever their size, place and turn."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from noria_components.capabilities.ocr.cards import MarkSort

Ink = NDArray[np.float32]
"""From 0 on bare paper to 1."""

SIDE = 160
ALIKE: dict[MarkSort, float] = {"seal": 0.75, "signature": 0.55}

_TURNS: dict[MarkSort, range] = {"seal": range(0, 360, 2), "signature": range(-12, 13, 3)}
_TILES = 10
_CLOSEST = 5


class Match(NamedTuple):
    place: int
    similarity: float


def imprint_of(ink: Ink, sort: MarkSort) -> Ink:
    return _seal(ink) if sort == "seal" else _signature(ink)


def outline_of(mask: NDArray[np.bool_]) -> shapely.Polygon:
    rows = np.flatnonzero(mask.any(axis=1))
    firsts, lasts = mask[rows].argmax(axis=1), mask.shape[1] - mask[rows, ::-1].argmax(axis=1)
    ends = np.column_stack([np.concatenate([firsts, lasts]), np.tile(rows + 0.5, 2)])
    return shapely.MultiPoint(ends.tolist()).convex_hull.buffer(0.5)


def best_match(imprint: Ink, references: Ink, sort: MarkSort) -> Match:
    picture, turns = Image.fromarray(imprint), _TURNS[sort]
    turned = np.array([np.asarray(picture.rotate(turn, Image.Resampling.BILINEAR)).ravel() for turn in turns])
    fits = references.reshape(len(references), -1) @ turned.T
    measure = _worst_parts if sort == "seal" else _correlation
    matches = []
    for place in np.argsort(-fits.max(axis=1))[:_CLOSEST].tolist():
        near = turns[int(fits[place].argmax())] + np.arange(-1, 1.5, 0.5)
        views = (np.asarray(picture.rotate(turn, Image.Resampling.BILINEAR)) for turn in near)
        matches.append(Match(place, max(0.0, *(measure(view, references[place]) for view in views))))
    return max(matches, key=lambda match: match.similarity)


def _seal(ink: Ink) -> Ink:
    """Placed by its outline, which fading does not move. The border is left out, as every seal has one."""
    outline = outline_of(ink > 0.3)
    reach = 1.35 * np.sqrt(outline.area / np.pi)
    scaled = _window(ink, outline.centroid.coords[0], (reach, reach))
    body = _window(_filled(outline, ink.shape), outline.centroid.coords[0], (reach, reach)) > 0.5
    strokes = ndimage.gaussian_filter(scaled, 1.0) - ndimage.gaussian_filter(scaled, 3.0)
    return _unit(strokes * ndimage.binary_erosion(body, iterations=SIDE // 22))


def _signature(ink: Ink) -> Ink:
    """Placed by the spread of its ink, since nobody signs twice at one width."""
    rows, columns = np.nonzero(ink > 0.3)
    reach = (2.4 * columns.std() + 1, 3.0 * rows.std() + 1)
    scaled = _window(ink, (columns.mean(), rows.mean()), reach)
    return _unit(ndimage.gaussian_filter(scaled, 3.0) - ndimage.gaussian_filter(scaled, 12.0))


def _filled(outline: shapely.Polygon, shape: tuple[int, ...]) -> Ink:
    ImageDraw.Draw(canvas := Image.new("F", (shape[1], shape[0]))).polygon(list(outline.exterior.coords), 1)
    return np.asarray(canvas)


def _window(ink: Ink, centre: tuple[float, ...], reach: tuple[float, float]) -> Ink:
    box = (centre[0] - reach[0], centre[1] - reach[1], centre[0] + reach[0], centre[1] + reach[1])
    large = Image.fromarray(ink).transform(
        (4 * SIDE,) * 2, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR
    )
    return np.asarray(large.reduce(4))


def _unit(values: Ink) -> Ink:
    return (values / max(float(np.linalg.norm(values)), 1e-6)).astype(np.float32)


def _correlation(one: Ink, other: Ink) -> float:
    return float((_unit(one) * _unit(other)).sum())


def _worst_parts(one: Ink, other: Ink) -> float:
    """Two firms' seals share a star and most characters, so the worst fifth of the tiles decides."""
    shared, first, second = (
        product.reshape(_TILES, SIDE // _TILES, _TILES, -1).sum(axis=(1, 3))
        for product in (one * other, one * one, other * other)
    )
    energy = first + second
    inked = energy > 0.25 * energy.max()
    agreement = np.sort(shared[inked] / np.sqrt(first * second + 1e-12)[inked])
    return float(agreement[: max(1, len(agreement) // 5)].mean()) if inked.any() else 0.0

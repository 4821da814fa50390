"""Polygons and masks: fused into the area that half of the weight covers."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from noria_components.labels.election.medians import Points
from noria_components.labels.election.questions import Ints
from noria_components.labels.masks import pixels_of, runs_of


def polygon_overlap(a: Points, b: Points) -> float:
    first, second = _polygon(a), _polygon(b)
    common = first.intersection(second).area
    return common / (first.area + second.area - common) if common else 0.0


def fuse_polygons(polygons: Sequence[Points], weights: Sequence[float]) -> Points:
    """A mark holds one outline, so of several pieces the largest is kept, without its holes."""
    shapes = [_polygon(points) for points in polygons]
    outlines = shapely.union_all([shape.boundary for shape in shapes])
    faces = shapely.get_parts(shapely.polygonize([outlines]))
    inside = shapely.point_on_surface(faces)
    covered = _by_half(np.array([shapely.contains(shape, inside) for shape in shapes]), weights)
    if not covered.any():
        return polygons[int(np.argmax(weights))]
    largest = max(shapely.get_parts(shapely.union_all(faces[covered])), key=lambda piece: piece.area)
    outline = shapely.Polygon(largest.exterior).simplify(1e-9).normalize()
    return tuple(shapely.get_coordinates(outline)[:-1].ravel().tolist())


def mask_overlap(a: Points, b: Points) -> float:
    _, lengths, on = _stretches([a, b])
    either = lengths[on.any(axis=0)].sum()
    return float(lengths[on.all(axis=0)].sum() / either) if either else 0.0


def fuse_masks(masks: Sequence[Points], weights: Sequence[float]) -> Points:
    size, lengths, on = _stretches(masks)
    changes = (lengths.cumsum() - lengths)[np.diff(_by_half(on, weights), prepend=False)]
    return (*size, *np.diff(changes, prepend=0, append=lengths.sum()).tolist())


def _by_half(covers: NDArray[np.bool_], weights: Sequence[float]) -> NDArray[np.bool_]:
    enough: NDArray[np.bool_] = np.array(weights) @ covers >= sum(weights) / 2 - 1e-9
    return enough


@lru_cache(maxsize=1024)
def _polygon(points: Points) -> BaseGeometry:
    """An outline drawn by hand often crosses itself."""
    if len(points) < 6:
        return shapely.Polygon()
    parts = shapely.get_parts(shapely.make_valid(shapely.Polygon(np.reshape(points, (-1, 2)))))
    return shapely.union_all([shapely.Polygon(), *(part for part in parts if part.area)])


def _stretches(masks: Sequence[Points]) -> tuple[tuple[int, int], Ints, NDArray[np.bool_]]:
    """The size, the lengths of the stretches in which no mask changes, and which masks are on in each.

    Working on runs keeps a 12-megapixel photo as cheap as its outlines.
    """
    size = max((int(mask[0]), int(mask[1])) for mask in masks)
    ends = [np.cumsum(_resized(mask, size)[2:], dtype=np.intp) for mask in masks]
    cuts = np.unique(np.concatenate([[0], *ends]))
    on = np.array([np.searchsorted(end, cuts[:-1], "right") % 2 == 1 for end in ends])
    return size, np.diff(cuts), on


def _resized(mask: Points, size: tuple[int, int]) -> Points:
    if mask[:2] == size:
        return mask
    columns, rows = (np.arange(new) * int(old) // new for old, new in zip(mask[:2], size, strict=True))
    return runs_of(pixels_of(mask)[np.ix_(rows, columns)])

"""For each shape, how far two marks are in one place, and how several become one."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from noria_components.labels.answers import Mark, Shape
from noria_components.labels.election import areas, tracks
from noria_components.labels.election.medians import Points, weighted_median

USUAL_OVERLAP = 0.5
# Two key points this far apart, as a share of the picture, count as overlapping by half.
_POINT_REACH = 0.05
_NUMBER_TOLERANCE = 0.05


class _Geometry(NamedTuple):
    overlap: Callable[[Points, Points], float]
    fuse: Callable[[Sequence[Points], Sequence[float]], Points]


def overlap(a: Mark, b: Mark) -> float:
    """From 0 to 1, for marks of one shape."""
    return 1.0 if a.points == b.points else _GEOMETRY[a.shape].overlap(a.points, b.points)


def fused(marks: Sequence[Mark], weights: Sequence[float]) -> Points:
    shapes = [mark.points for mark in marks]
    return shapes[0] if len(set(shapes)) == 1 else _GEOMETRY[marks[0].shape].fuse(shapes, weights)


def _nearness(a: Points, b: Points) -> float:
    return float(all(math.isclose(*pair, rel_tol=_NUMBER_TOLERANCE) for pair in zip(a, b, strict=True)))


def _plain_median(numbers: Sequence[Points], _weights: Sequence[float]) -> Points:
    return tuple(median(values) for values in zip(*numbers, strict=True))


def _point_overlap(a: Points, b: Points) -> float:
    return max(0.0, 1 - math.dist(a, b) / (2 * _POINT_REACH))


def _range_overlap(a: Points, b: Points) -> float:
    common = min(a[1], b[1]) - max(a[0], b[0])
    return common / (max(a[1], b[1]) - min(a[0], b[0])) if common > 0 else 0.0


def _box_overlap(a: Points, b: Points) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return 0.0
    both = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    return width * height / (both - width * height)


def _central_span(spans: Sequence[Points], weights: Sequence[float]) -> Points:
    """One that somebody marked, because a blend could end inside a word."""

    def support(span: Points) -> float:
        return sum(weight * _range_overlap(span, other) for other, weight in zip(spans, weights, strict=True))

    return max(sorted(spans), key=support)


_GEOMETRY = {
    Shape.NUMBER: _Geometry(_nearness, _plain_median),
    Shape.BOX: _Geometry(_box_overlap, weighted_median),
    Shape.POINT: _Geometry(_point_overlap, weighted_median),
    Shape.SEGMENT: _Geometry(_range_overlap, weighted_median),
    Shape.SPAN: _Geometry(_range_overlap, _central_span),
    Shape.POLYGON: _Geometry(areas.polygon_overlap, areas.fuse_polygons),
    Shape.MASK: _Geometry(areas.mask_overlap, areas.fuse_masks),
    Shape.TRACK: _Geometry(tracks.overlap, tracks.fuse),
}

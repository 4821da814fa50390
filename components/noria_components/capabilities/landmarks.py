"""What faces, hands and bodies share: pictures as MediaPipe takes them, and its points in pixels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noria_components.capabilities.answers import Corners

Points = NDArray[np.float64]
"""A row each: x, y and depth, in pixels. The depth grows away from the camera."""

# Its networks see 256 pixels at most, and it shrinks without smoothing.
_LONGEST_SIDE = 1280


def pixels_of(picture: Image.Image, longest: int = _LONGEST_SIDE) -> NDArray[np.uint8]:
    factor = -(-max(picture.size) // longest)
    return np.asarray(picture.reduce(factor) if factor > 1 else picture)


def points_in(found: Any, part: Corners) -> Points:
    """`found` is a list of MediaPipe's landmarks, in shares of that part of the picture."""
    left, top, right, bottom = part
    shares = np.array([(point.x, point.y, point.z) for point in found.landmark])
    return np.asarray(shares * (right - left, bottom - top, right - left) + (left, top, 0))


def flat(points: Points) -> list[tuple[float, float]]:
    return [(x, y) for x, y in points[:, :2].round(1).tolist()]


def around(points: Points) -> Corners:
    return rounded([*points[:, :2].min(axis=0), *points[:, :2].max(axis=0)])


def rounded(corners: Iterable[float]) -> Corners:
    left, top, right, bottom = (round(float(value), 1) for value in corners)
    return left, top, right, bottom


def parts_of(picture: Image.Image, zoom: int) -> Iterator[tuple[Corners, Image.Image]]:
    """The whole, and then for each step of zoom smaller squares, which overlap by half."""
    yield (0, 0, *picture.size), picture
    for step in range(2, zoom + 1):
        side = max(max(picture.size) // step, 1)
        for left, top in product(_starts(picture.width, side), _starts(picture.height, side)):
            part = (left, top, min(left + side, picture.width), min(top + side, picture.height))
            yield part, picture.crop(part)


def distinct(boxes: Sequence[Corners], scores: Sequence[float]) -> list[int]:
    """Their places, the best first. A square may cut a face, so overlap is a share of the smaller box."""
    kept: list[int] = []
    for place in sorted(range(len(boxes)), key=lambda place: -scores[place]):
        if not any(_shared(boxes[place], boxes[other]) > 0.6 for other in kept):
            kept.append(place)
    return kept


def area(box: Corners) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared(one: Corners, other: Corners) -> float:
    common = (max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3]))
    return area(common) / max(min(area(one), area(other)), 1)


def _starts(length: int, side: int) -> list[int]:
    spare = max(length - side, 0)
    return [round(start) for start in np.linspace(0, spare, -(-2 * spare // side) + 1)]

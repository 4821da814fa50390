"""Finds the shelf's logos and advertisements in a picture, by SIFT's key points (Lowe).

Matching points propose where a logo lies. The pixels there are then straightened and compared with it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noria_components.capabilities.image.cards import Detected, Logo, Sighting
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.runtime.detection.boxes import Boxes, suppress
from noria_components.runtime.detection.predictor import answer_of
from noria_components.runtime.values import InputError

Array = NDArray[Any]

# Longer sides: of a logo, of a picture, and of the two as they are compared.
_LOGO, _PICTURE, _COMPARED = 256, 1280, 64
_LOGO_POINTS, _PICTURE_POINTS = 600, 6000
_RIM = 16
_CLEARLY_NEAREST = 0.8
_FEWEST, _ENOUGH_FOR_PERSPECTIVE = 5, 12
_PIXELS_OFF = 3.0
_SMALLEST_AREA = 16 * 16
_MOST_PLACES, _MOST_MISSES = 20, 2


class Marked(NamedTuple):
    grey: Array
    points: Array
    descriptors: Array


class Spotter:
    def __init__(self, weights: Path) -> None:
        """It has no weights."""

    def derive(self, entry: Logo) -> Derived:
        logo = _marked(entry.file, _LOGO / max(entry.file.size), _LOGO_POINTS, _RIM)
        if len(np.unique(logo.points.round(), axis=0)) < 2 * _FEWEST:
            raise InputError("The picture is too plain to be found again. Add one with its lettering.")
        return logo._asdict()

    def restock(self, shelf: Shelf) -> None:
        entries = shelf.entries("logos")
        self.names = sorted({one.fields["label"] for one in entries})
        self._logos = [(self.names.index(one.fields["label"]), Marked(**one.derived)) for one in entries]

    def answer(self, row: Sighting) -> Detected:
        if not self._logos:
            return Detected(boxes=[])
        scale = min(2.0, _PICTURE / max(row.file.size))
        picture = _marked(row.file, scale, _PICTURE_POINTS)
        found = np.array(
            [
                (*corners.min(axis=0) / scale, *corners.max(axis=0) / scale, label, score)
                for label, logo in self._logos
                for score, corners in _places(logo, picture, row.threshold)
            ]
        ).reshape(-1, 6)
        boxes = Boxes(found[:, :4].clip(0, row.file.size * 2), found[:, 4].astype(np.int64), found[:, 5])
        return Detected.model_validate(answer_of(suppress(boxes, 0.3, len(boxes)), self.names))


def _marked(image: Image.Image, scale: float, most: int, rim: int = 0) -> Marked:
    """SIFT finds nothing at the edge, where a cropped logo has its outline. So a logo gets a rim."""
    width, height = (max(1, round(side * scale)) for side in image.size)
    grey = np.asarray(image.convert("L").resize((width, height), Image.Resampling.BICUBIC))
    points, descriptors = cv2.SIFT.create(most).detectAndCompute(np.pad(grey, rim, "edge"), None)
    places = np.array([one.pt for one in points], np.float32).reshape(-1, 2) - rim
    return Marked(grey, places, np.array(descriptors if points else [], np.uint8).reshape(-1, 128))


def _places(logo: Marked, picture: Marked, threshold: float) -> Iterator[tuple[float, Array]]:
    """The score and the four corners of each. The points of one place are set aside to find the next."""
    (own, seen), misses = _matches(logo, picture), 0
    for _ in range(_MOST_PLACES):
        if len(seen) < _FEWEST or misses > _MOST_MISSES:
            return
        affine, agree = cv2.estimateAffine2D(own, seen, ransacReprojThreshold=_PIXELS_OFF)
        if affine is None or agree.sum() < _FEWEST:
            return
        used, warp = agree.ravel() > 0, np.vstack([affine, (0, 0, 1)])
        near = (
            np.linalg.norm(_moved(own, warp) - seen, axis=1)
            < 0.15 * np.ptp(_corners(logo, warp), axis=0).max()
        )
        warps = [warp, *_in_perspective(own[near], seen[near])]
        score, warp = max(((_likeness(logo, picture, one), one) for one in warps), key=lambda pair: pair[0])
        if score >= threshold:
            used |= near
            yield score, _corners(logo, warp)
        else:
            misses += 1
        own, seen = own[~used], seen[~used]


def _matches(logo: Marked, picture: Marked) -> tuple[Array, Array]:
    """Each of the picture's points looks for its like in the logo, so a logo may be there several times."""
    # SIFT's descriptors all have about one length, 512.
    products = picture.descriptors.astype(np.float32) @ logo.descriptors.astype(np.float32).T
    rows, nearest = np.arange(len(products)), products.argmax(axis=1)
    first = 512**2 - products[rows, nearest]
    products[rows, nearest] = 0
    clear = first < _CLEARLY_NEAREST**2 * (512**2 - products.max(axis=1))
    return logo.points[nearest[clear]], picture.points[clear]


def _in_perspective(own: Array, seen: Array) -> list[Array]:
    if len(own) < _ENOUGH_FOR_PERSPECTIVE:
        return []
    warp, _ = cv2.findHomography(own, seen, cv2.RANSAC, _PIXELS_OFF)
    return [] if warp is None else [warp]


def _likeness(logo: Marked, picture: Marked, warp: Array) -> float:
    """The correlation of the two, or 0 where the logo would be folded, mirrored or tiny."""
    corners = _corners(logo, warp)
    if not cv2.isContourConvex(corners) or cv2.contourArea(corners, oriented=True) < _SMALLEST_AREA:
        return 0.0
    size = logo.grey.shape[::-1]
    cut = cv2.warpPerspective(picture.grey, warp, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    small = [np.asarray(Image.fromarray(one).reduce(_LOGO // _COMPARED)) for one in (cut, logo.grey)]
    return float(cv2.matchTemplate(small[0], small[1], cv2.TM_CCOEFF_NORMED)[0, 0])


def _corners(logo: Marked, warp: Array) -> Array:
    height, width = logo.grey.shape
    return _moved(np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32), warp)


def _moved(points: Array, warp: Array) -> Array:
    return np.asarray(cv2.perspectiveTransform(points[None], warp)[0])

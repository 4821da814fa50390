"""From the pixels in a label file to fractions of the image as it is displayed, and back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.exchange import Media
from noria_components.labels.formats.upload import Upload
from noria_components.labels.masks import runs_of
from noria_components.runtime.images import open_image, orientation_of

# For each EXIF orientation that swaps the axes: whether x, and then y, run backwards after the swap.
_BACKWARDS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


@dataclass(frozen=True)
class Frame:
    """The picture that a file's numbers are measured on. `turn` is the orientation still to be applied."""

    width: float
    height: float
    turn: int | None = None

    def fractions(self, numbers: Sequence[float]) -> tuple[float, ...]:
        if not all(map(math.isfinite, numbers)):
            raise ValueError("a coordinate is not a finite number")
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        places = (self._upright(x / self.width, y / self.height) for x, y in pairs)
        return tuple(round(min(1.0, max(0.0, part)), 6) for place in places for part in place)

    def _upright(self, x: float, y: float) -> tuple[float, float]:
        if self.turn is None:
            return x, y
        across, down = _BACKWARDS[self.turn]
        return 1 - y if across else y, 1 - x if down else x

    def box(self, label: str | None, corners: Sequence[float]) -> Answer:
        """The upright box around these corners, clipped. No mark if nothing of it is inside the image."""
        places = self.fractions(corners)
        left, top, right, bottom = min(places[::2]), min(places[1::2]), max(places[::2]), max(places[1::2])
        mark = Mark(shape=Shape.BOX, label=label, points=(left, top, right, bottom))
        return (mark,) if left < right and top < bottom else ()

    def polygon(self, label: str | None, corners: Sequence[float]) -> Answer:
        is_area = len(corners) >= 6 and self.box(label, corners)
        return (Mark(shape=Shape.POLYGON, label=label, points=self.fractions(corners)),) if is_area else ()

    def mask(self, label: str | None, pixels: NDArray[np.bool_]) -> Answer:
        if self.turn is not None:
            across, down = _BACKWARDS[self.turn]
            pixels = pixels.T[:: -1 if down else 1, :: -1 if across else 1]
        return (Mark(shape=Shape.MASK, label=label, points=runs_of(pixels)),) if pixels.any() else ()


def frame_of(media: Media, width: float = 0, height: float = 0) -> Frame:
    """A declared size that lies on its side, against the displayed one, is the size as stored."""
    if media.type != "image":
        raise ValueError(f"{media.name} is not an image")
    shown_width, shown_height = media.size or open_image(media.path).size
    if not (0 < width < math.inf and 0 < height < math.inf):
        return Frame(shown_width, shown_height)
    is_sideways = (width - height) * (shown_width - shown_height) < 0
    turn = orientation_of(media.path) if is_sideways else None
    return Frame(width, height, turn if turn in _BACKWARDS else None)


def corners_of(left: float, top: float, right: float, bottom: float, radians: float = 0) -> list[float]:
    """Of a box that is turned clockwise about its centre."""
    x, y, cos, sin = (left + right) / 2, (top + bottom) / 2, math.cos(radians), math.sin(radians)
    offsets = [(across - x, down - y) for across in (left, right) for down in (top, bottom)]
    return [part for dx, dy in offsets for part in (x + dx * cos - dy * sin, y + dx * sin + dy * cos)]


def in_pixels(mark: Mark, frame: Frame) -> list[float]:
    """Whole numbers are written whole, as many readers of these formats expect."""
    sides = (frame.width, frame.height)
    numbers = [round(part * sides[at % 2], 2) for at, part in enumerate(mark.points)]
    return [int(number) if number == int(number) else number for number in numbers]


def reported(upload: Upload, media: Media, marks: Answer) -> Answer:
    if not marks:
        upload.report("mark", "left out, having no area inside the image", media.name)
        upload.thinned.add(media.name)
    return marks

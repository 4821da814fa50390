"""Random views of an image, with its boxes moved along. This module imports no torch."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna.trial import BaseTrial
from PIL import Image

Pixels = NDArray[np.uint8]
Boxes = NDArray[np.float32]

_GRADED = ("zoom", "stretch", "shift", "colour")
_GREY = (114, 114, 114)
_LUMA = np.array([0.299, 0.587, 0.114])
_LEAST_VISIBLE = 0.3  # Of a box's area.
_LEAST_SIDE = 1.0  # In pixels.


@dataclass(frozen=True)
class Augmentation:
    """Each number is the most that a view differs by. With none set, an image is only resized."""

    zoom: float = 0.0  # 0.5 shows things from 1.5 times as small to 1.5 times as large.
    stretch: float = 0.0  # The same for the ratio of the sides.
    shift: float = 0.0  # A share of the side, beyond the room that zooming leaves.
    colour: float = 0.0  # A share of brightness, contrast and saturation.
    inside: bool = False  # Whether views are crops, and so never show the grey beyond the edge.
    mirror: bool = False  # Left and right may be swapped.
    turns: bool = False  # No side is up, as from above or under a microscope.
    resampling: Image.Resampling = Image.Resampling.BILINEAR  # As the kind's runtime resizes.

    def suggested(self, trial: BaseTrial, search_flips: bool = False) -> "Augmentation":
        """At the trial's strength. With `search_flips`, it also decides on the flips that these allow."""
        strength = trial.suggest_float("augmentation", 0, 1)
        changed: dict[str, Any] = {name: strength * getattr(self, name) for name in _GRADED}
        for name in ("mirror", "turns") if search_flips else ():
            changed[name] = getattr(self, name) and trial.suggest_categorical(name, (False, True))
        return replace(self, **changed)

    def image(self, picture: Image.Image, size: tuple[int, int], rng: np.random.Generator) -> Pixels:
        return self.with_boxes(picture, np.empty((0, 4), np.float32), size, rng)[0]

    def with_boxes(
        self, picture: Image.Image, boxes: Boxes, size: tuple[int, int], rng: np.random.Generator
    ) -> tuple[Pixels, Boxes, NDArray[np.bool_]]:
        """From corners between 0 and 1: the view, the boxes that it shows, in pixels, and which those are."""
        width, height = size
        allowed = [self.mirror or self.turns, self.turns, self.turns and width == height]
        across, down, swap = (rng.random(3) < 0.5) & allowed
        view, (left, top, right, bottom) = _view(picture, self._window(rng), width, height, self.resampling)
        pixels = np.asarray(self._tinted(view, rng))
        x, y = (
            left + boxes.reshape(-1, 4)[:, 0::2] * (right - left),
            top + boxes.reshape(-1, 4)[:, 1::2] * (bottom - top),
        )
        if across:
            pixels, x = pixels[:, ::-1], width - x[:, ::-1]
        if down:
            pixels, y = pixels[::-1], height - y[:, ::-1]
        if swap:
            pixels, x, y = pixels.transpose(1, 0, 2), y, x
        moved = np.stack([x, y], axis=2).reshape(-1, 4)
        cut = moved.clip(0, size * 2)
        whole, seen = (corners[:, 2:] - corners[:, :2] for corners in (moved, cut))
        kept = (seen >= _LEAST_SIDE).all(axis=1) & (seen.prod(axis=1) >= _LEAST_VISIBLE * whole.prod(axis=1))
        return pixels.copy(), cut[kept].astype(np.float32), kept

    def _window(self, rng: np.random.Generator) -> list[tuple[float, float]]:
        """Along each axis, where the view begins and how long it is, with the image from 0 to 1."""
        zoom, stretch, *places = rng.uniform(-1, 1, 4).tolist()
        scale = (1 + self.zoom) ** (-abs(zoom) if self.inside else zoom)
        window = []
        for sign, place in zip((0.5, -0.5), places, strict=True):
            length = scale * (1 + self.stretch) ** (sign * stretch)
            length = min(length, 1) if self.inside else length
            room = abs(1 - length) / 2 + (0 if self.inside else min(self.shift, length / 2, 0.4))
            window.append(((1 - length) / 2 + place * room, length))
        return window

    def _tinted(self, view: Image.Image, rng: np.random.Generator) -> Image.Image:
        if not self.colour or view.mode != "RGB":
            return view
        brightness, contrast, saturation = 1 + self.colour * rng.uniform(-1, 1, 3)
        mixing = contrast * (saturation * np.eye(3) + (1 - saturation) * _LUMA)
        matrix = brightness * np.column_stack([mixing, np.full(3, 128 * (1 - contrast))])
        return view.convert("RGB", tuple(matrix.ravel().tolist()))


def _view(
    picture: Image.Image, window: list[tuple[float, float]], width: int, height: int, how: Image.Resampling
) -> tuple[Image.Image, tuple[int, int, int, int]]:
    """What the window shows, and the pixels at which the picture's own edges lie, within it or beyond."""
    (left, right), (top, bottom) = (
        (math.floor(-start / length * side), math.ceil((1 - start) / length * side))
        for (start, length), side in zip(window, (width, height), strict=True)
    )
    x, y = (max(left, 0), min(right, width)), (max(top, 0), min(bottom, height))
    source_x = [picture.width * (edge - left) / (right - left) for edge in x]
    source_y = [picture.height * (edge - top) / (bottom - top) for edge in y]
    source = (source_x[0], source_y[0], source_x[1], source_y[1])
    view = part = picture.resize((x[1] - x[0], y[1] - y[0]), how, source)
    if part.size != (width, height):
        view = Image.new("RGB", (width, height), _GREY)
        view.paste(part, (x[0], y[0]))
    return view, (left, top, right, bottom)

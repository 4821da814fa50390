"""From an image to its boxes. Training takes the steps before and after the network from here.

A network takes one canvas, as bytes in rows of RGB pixels. It gives a row for each candidate: the corners in
the canvas's pixels, then a score from 0 to 1 for each class.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from noria_components.runtime.detection.boxes import Boxes, Floats, areas, suppress
from noria_components.runtime.sessions import open_session, runs_on_gpu
from noria_core.records import Record

Size = tuple[int, int]  # Width and height.

LEAST_SCORE = 0.01
_GREY = 114
_CANDIDATES_A_BOX = 10


class Settings(Record):
    canvas: Size
    threshold: float = Field(LEAST_SCORE, description="Boxes with a lower score are left out.")
    overlap: float = Field(0.5, description="Two boxes of one class that overlap more are one object.")
    most: int = Field(100, description="Boxes for one image.")


class Detector:
    def __init__(self, network: bytes, settings: Settings, gpu_memory_mb: int = 0) -> None:
        self._session, self.settings = open_session(network, gpu_memory_mb), settings
        self.on_gpu = runs_on_gpu(self._session)

    def candidates(self, image: Image.Image) -> Floats:
        rows: Floats = self._session.run(None, {"input": letterbox(image, self.settings.canvas)[None]})[0][0]
        return rows

    def __call__(self, image: Image.Image) -> Boxes:
        return pick(self.candidates(image), image.size, self.settings)


def fitted(size: Size, canvas: Size) -> Size:
    """The largest size with the same proportions that the canvas holds."""
    scale = min(canvas[0] / size[0], canvas[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def padded(pixels: NDArray[np.uint8], canvas: Size) -> NDArray[np.uint8]:
    """In the canvas's top left corner, with grey beside or below."""
    sheet = np.full((canvas[1], canvas[0], 3), _GREY, dtype=np.uint8)
    sheet[: pixels.shape[0], : pixels.shape[1]] = pixels
    return sheet


def letterbox(image: Image.Image, canvas: Size) -> NDArray[np.uint8]:
    scaled = image.resize(fitted(image.size, canvas), Image.Resampling.BILINEAR, reducing_gap=3.0)
    return padded(np.asarray(scaled), canvas)


def pick(candidates: Floats, size: Size, settings: Settings) -> Boxes:
    """The best first, in the pixels of an image of this size."""
    rows, labels = np.nonzero(candidates[:, 4:] >= settings.threshold)
    scale = np.tile(np.divide(size, fitted(size, settings.canvas)), 2)
    corners = (candidates[rows, :4] * scale).clip(0, np.tile(size, 2)).astype(np.float32)
    boxes = Boxes(corners, labels, candidates[rows, 4 + labels])[areas(corners) > 0]
    likeliest = np.argsort(-boxes.scores, kind="stable")[: _CANDIDATES_A_BOX * settings.most]
    return suppress(boxes[likeliest], settings.overlap, settings.most)

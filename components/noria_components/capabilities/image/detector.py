"""Finds everyday objects and people with DETR."""

import json
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noria_components.capabilities.answers import Box
from noria_components.capabilities.image.cards import SIDE, SURE, Counted, Detected, Scene, Search
from noria_components.runtime.detection.boxes import Boxes, Floats, areas, suppress
from noria_components.runtime.detection.predictor import answer_of
from noria_components.runtime.sessions import open_file
from noria_components.runtime.values import InputError

BACKBONE, HEAD, CLASSES = "detector-backbone.onnx", "detector-head.onnx", "detector-classes.json"

# The longer side, in shorter ones, as in DETR's training.
_WIDEST = 5 / 3
# DETR is meant to need no suppression, but in a small picture two guesses can settle on one object.
_SAME_OBJECT = 0.7
# COCO numbers these classes, and has no pictures of them.
_UNTRAINED = "N/A,street sign,hat,shoe,eye glasses,plate,mirror,window,desk,door,blender"


class Detector:
    def __init__(self, weights: Path) -> None:
        self._backbone, self._head = open_file(weights / BACKBONE), open_file(weights / HEAD)
        self.classes: list[str] = json.loads((weights / CLASSES).read_bytes())

    def __call__(
        self, picture: Image.Image, threshold: float = SURE, side: int = SIDE, among: Collection[str] = ()
    ) -> Boxes:
        """The best first. The time grows with the square of `side`, the shorter side that it sees."""
        (features,) = self._backbone.run(None, {"input": scaled(picture, side)})
        boxes = boxes_of(self._head.run(None, {"input": features})[0], picture.size, threshold)
        wanted = [self.classes.index(name) for name in among]
        return boxes[np.isin(boxes.labels, wanted)] if wanted else boxes


def scaled(picture: Image.Image, side: int) -> NDArray[np.uint8]:
    scale = side / max(min(picture.size), max(picture.size) / _WIDEST)
    width, height = (max(1, round(length * scale)) for length in picture.size)
    return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=3.0))[None]


def boxes_of(guesses: Floats, size: tuple[int, int], threshold: float) -> Boxes:
    centres, halves, scores = guesses[:, :2], guesses[:, 2:4] / 2, guesses[:, 4:]
    corners = np.hstack([centres - halves, centres + halves]).clip(0, 1) * np.tile(size, 2)
    boxes = Boxes(corners.astype(np.float32), scores.argmax(axis=1), scores.max(axis=1))
    return suppress(boxes[(boxes.scores >= threshold) & (areas(boxes.corners) > 0)], _SAME_OBJECT, len(boxes))


class Objects:
    def __init__(self, weights: Path) -> None:
        self._detect = Detector(weights)

    def answer(self, row: Search) -> Detected:
        known = sorted(set(self._detect.classes).difference(_UNTRAINED.split(",")))
        if unknown := [name for name in row.classes if name not in known]:
            raise InputError(f'It knows no "{unknown[0]}". Its classes are: {", ".join(known)}.')
        return Detected(boxes=_found(self._detect, row, row.classes))


class People:
    def __init__(self, weights: Path) -> None:
        self._detect = Detector(weights)

    def answer(self, row: Scene) -> Counted:
        boxes = _found(self._detect, row, ["person"])
        return Counted(count=len(boxes), boxes=boxes)


def _found(detect: Detector, row: Scene, among: Collection[str]) -> list[Box]:
    boxes = detect(row.file, row.threshold, row.side, among)
    return Detected.model_validate(answer_of(boxes, detect.classes)).boxes

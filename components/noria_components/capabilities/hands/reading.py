"""Finds hands with MediaPipe, and names their gestures."""

import functools
from pathlib import Path
from typing import Any, Literal

import numpy as np
from mediapipe.python.solutions import hands
from PIL import Image

from noria_components.capabilities.hands.cards import Example, Gestures, Hand, Signal
from noria_components.capabilities.hands.shapes import gesture_of, shape_of
from noria_components.capabilities.landmarks import Points, area, around, flat, pixels_of, points_in
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.runtime.values import InputError

_LINKS = sorted(hands.HAND_CONNECTIONS)


class Reader:
    def __init__(self, weights: Path) -> None:
        self.restock(Shelf())

    def derive(self, entry: Example) -> Derived:
        if len(found := _hands_in(entry.file, 2)) != 1:
            raise InputError(
                f"The picture shows {'several hands' if found else 'no hand'}. It needs exactly one."
            )
        return {"shape": shape_of(found[0][0])}

    def restock(self, shelf: Shelf) -> None:
        self._examples = shelf.entries("gestures")
        self._shapes = np.array([example.derived["shape"] for example in self._examples], np.float32)

    def answer(self, row: Signal) -> Gestures:
        found = []
        for points, side in _hands_in(row.file, row.most):
            label, by = self._named(points, row.distance)
            # MediaPipe takes every picture for a mirror's.
            is_left = (side == "Left") == row.mirrored
            found.append(
                Hand(
                    points=flat(points), links=_LINKS, label=label, by=by, side="left" if is_left else "right"
                )
            )
        return Gestures(label=str(found[0].label) if found else "no hand", hands=found)

    def _named(self, hand: Points, within: float) -> tuple[str, Literal["example", "rule"]]:
        if self._examples:
            distances = np.linalg.norm(self._shapes - shape_of(hand), axis=1)
            if distances.min() <= within:
                return self._examples[distances.argmin()].fields["label"], "example"
        return gesture_of(hand), "rule"


def _hands_in(picture: Image.Image, most: int) -> list[tuple[Points, str]]:
    """The largest first, each with its side."""
    found = _model(most).process(pixels_of(picture))
    pairs = zip(found.multi_hand_landmarks or (), found.multi_handedness or (), strict=True)
    seen = [(points_in(hand, (0, 0, *picture.size)), side.classification[0].label) for hand, side in pairs]
    return sorted(seen, key=lambda hand: -area(around(hand[0])))


@functools.lru_cache(2)
def _model(most: int) -> Any:
    return hands.Hands(static_image_mode=True, max_num_hands=most)

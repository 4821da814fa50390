"""A head that scores an encoder's vector by its likeness to landmarks."""

import io
from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def directions(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return unit


def likeness(centred: Floats, landmarks: Floats, narrowness: float) -> Floats:
    """A Gaussian kernel on directions. `landmarks` has a column for each."""
    alike: Floats = np.exp(narrowness * (directions(centred) @ landmarks - 1))
    return alike


class Kernel:
    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            self._centre, self._weight = file["centre"], file["head"]
            self._landmarks, self._narrowness = (
                file["landmarks"].astype(np.float32),
                float(file["narrowness"]),
            )
            self._vector = slice(int(file["start"]), int(file["start"]) + len(self._centre))

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        # Each row is a matrix of its own: one product over a whole batch would round differently.
        vectors = np.frombuffer(features).reshape(rows, 1, -1)[..., self._vector].astype(np.float32)
        alike = likeness(vectors - self._centre, self._landmarks, self._narrowness)
        raw: list[float] = (alike @ self._weight).ravel().tolist()
        return raw

"""A head that scores an encoder's vector by its likeness to landmarks."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.arrays import load_arrays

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
        arrays = load_arrays(content)
        self._centre, self._weight = arrays["centre"], arrays["head"]
        self._landmarks = arrays["landmarks"].astype(np.float32)
        self._narrowness = float(arrays["narrowness"])
        self._vector = slice(int(arrays["start"]), int(arrays["start"]) + len(self._centre))

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        # Each row is a matrix of its own: one product over a whole batch would round differently.
        vectors = np.frombuffer(features).reshape(rows, 1, -1)[..., self._vector].astype(np.float32)
        alike = likeness(vectors - self._centre, self._landmarks, self._narrowness)
        raw: list[float] = (alike @ self._weight).ravel().tolist()
        return raw

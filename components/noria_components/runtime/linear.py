"""A linear head: one matrix. Its bias is the offset of the member's output."""

import io
from array import array

import numpy as np


class Linear:
    def __init__(self, content: bytes) -> None:
        self._weight = np.load(io.BytesIO(content), allow_pickle=False)

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        # Each row is a matrix of its own: one product over a whole batch would round differently.
        raw: list[float] = (np.frombuffer(features).reshape(rows, 1, -1) @ self._weight).ravel().tolist()
        return raw

"""A linear head: one matrix. Its bias is the offset of the member's output."""

import io

import numpy as np

from noria_components.runtime.manifest import Matrix


class Linear:
    def __init__(self, content: bytes) -> None:
        self._weight = np.load(io.BytesIO(content), allow_pickle=False)

    def __call__(self, features: Matrix) -> Matrix:
        # Each row is a matrix of its own: one product over a whole batch would round differently.
        raw: Matrix = (features[:, None, :] @ self._weight)[:, 0]
        return raw

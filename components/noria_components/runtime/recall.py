"""The scores of rows that repeat a training row, found by a hash of their features."""

import io
from array import array
from hashlib import blake2b

import numpy as np


def row_keys(features: "array[float]", rows: int) -> list[int]:
    width = len(features) // rows
    parts = (features[at : at + width] for at in range(0, len(features), width))
    return [int.from_bytes(blake2b(part, digest_size=8).digest()) for part in parts]


class Recall:
    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            self._places = {key: place for place, key in enumerate(file["keys"].tolist())}
            self._scores = file["scores"]

    def overwrite(self, scores: list[float], features: "array[float]", rows: int) -> None:
        width = self._scores.shape[1]
        for row, key in enumerate(row_keys(features, rows)):
            if (place := self._places.get(key)) is not None:
                scores[row * width : (row + 1) * width] = self._scores[place].tolist()

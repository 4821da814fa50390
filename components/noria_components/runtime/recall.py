"""The scores of rows that repeat a training row, found by a hash of their features."""

from array import array
from hashlib import blake2b

from noria_components.runtime.arrays import load_arrays


def row_keys(features: "array[float]", rows: int) -> list[int]:
    width = len(features) // rows
    parts = (features[at : at + width] for at in range(0, len(features), width))
    return [int.from_bytes(blake2b(part, digest_size=8).digest()) for part in parts]


class Recall:
    def __init__(self, content: bytes) -> None:
        arrays = load_arrays(content)
        self._places = {key: place for place, key in enumerate(arrays["keys"].tolist())}
        self._scores = arrays["scores"]

    def overwrite(self, scores: list[float], features: "array[float]", rows: int) -> None:
        width = self._scores.shape[1]
        for row, key in enumerate(row_keys(features, rows)):
            if (place := self._places.get(key)) is not None:
                scores[row * width : (row + 1) * width] = self._scores[place].tolist()

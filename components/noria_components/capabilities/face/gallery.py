"""The workspace's known faces, and who among them is nearest to another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from noria_components.capabilities.face.cards import Match
from noria_components.capabilities.shelves import Kept

Vector = NDArray[np.float32]


class Gallery:
    def __init__(self, entries: Sequence[Kept] = ()) -> None:
        self._entries = entries
        self._vectors = np.array([entry.derived["vector"] for entry in entries], np.float32).reshape(-1, 128)

    def matches(self, vector: Vector, within: float, most: int) -> list[Match]:
        """Each person once, by their nearest picture."""
        distances = np.linalg.norm(self._vectors - vector, axis=1)
        found: dict[str, Match] = {}
        for place in np.argsort(distances, kind="stable"):
            if (distance := round(float(distances[place]), 4)) > within or len(found) == most:
                break
            entry = self._entries[place]
            name, score = entry.fields["name"], round(1 - distance, 4)
            found.setdefault(name, Match(text=name, score=score, id=str(entry.id), distance=distance))
        return list(found.values())

"""Finds the shelf's pictures that are most like a given one. Each of them is compared, so none is missed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Item
from noria_components.capabilities.image.cards import Likeness, Named, Ranked
from noria_components.capabilities.image.encoder import WIDTH, Encoder
from noria_components.capabilities.shelves import Derived, Kept, Shelf
from noria_components.runtime.embedding import Vectors


class Finder:
    def __init__(self, weights: Path) -> None:
        self._encode = Encoder(weights)

    def derive(self, entry: Named) -> Derived:
        return {"vector": self._encode(entry.file)}

    def restock(self, shelf: Shelf) -> None:
        self._pictures = shelf.entries("pictures")
        self._vectors = vectors_of(self._pictures)

    def answer(self, row: Likeness) -> Ranked:
        scores = self._vectors @ self._encode(row.file)
        best = [
            place
            for place in np.argsort(-scores, kind="stable")[: row.most]
            if scores[place] >= row.threshold
        ]
        return Ranked(items=[_item(self._pictures[place], float(scores[place])) for place in best])


def vectors_of(entries: Sequence[Kept]) -> Vectors:
    return np.array([one.derived["vector"] for one in entries], np.float32).reshape(-1, WIDTH)


def _item(picture: Kept, score: float) -> Item:
    return Item(text=picture.fields["name"], score=round(score, 4), id=str(picture.id))

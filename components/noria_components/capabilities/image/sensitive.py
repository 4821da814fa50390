"""Scores a picture by the workspace's own examples of each class."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from noria_components.capabilities.answers import Item
from noria_components.capabilities.image.cards import Example, Screened, Suspect
from noria_components.capabilities.image.encoder import Encoder
from noria_components.capabilities.image.similar import vectors_of
from noria_components.capabilities.language.cards import SAFE
from noria_components.capabilities.language.risks import check_of, cleared
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.runtime.embedding import Vectors

_RIDGE = 0.1


class Classes:
    """Kernel ridge regression on the squared cosine, from each example to 1 for its class and 0 for others.

    What is like no example scores near 0, so it works without safe examples. Those pull their likes to 0.
    """

    def __init__(self, vectors: Vectors, labels: Sequence[str]) -> None:
        self.names, self._vectors = sorted(set(labels) - {SAFE}), vectors
        wanted = np.array(labels, object)[:, None] == np.array(self.names, object)
        kernel = (vectors @ vectors.T) ** 2 + _RIDGE * np.eye(len(vectors))
        self._weights = np.linalg.solve(kernel, wanted.astype(float))

    def scores(self, vector: Vectors) -> dict[str, float]:
        """From 0 to 1, the highest first."""
        scores = ((self._vectors @ vector) ** 2 @ self._weights).clip(0, 1).round(4).tolist()
        return dict(sorted(zip(self.names, scores, strict=True), key=lambda pair: -pair[1]))


class Scorer:
    def __init__(self, weights: Path) -> None:
        self._encode = Encoder(weights)

    def derive(self, entry: Example) -> Derived:
        return {"vector": self._encode(entry.file)}

    def restock(self, shelf: Shelf) -> None:
        examples = shelf.entries("pictures")
        self._classes = Classes(vectors_of(examples), [one.fields["label"] for one in examples])

    def scores(self, picture: Image.Image) -> dict[str, float]:
        """The highest first. None until the shelf has an example that is not safe."""
        return self._classes.scores(self._encode(picture)) if self._classes.names else {}


class Screener(Scorer):
    def answer(self, row: Suspect) -> Screened:
        items = [Item(text=name, score=score) for name, score in self.scores(row.file).items()]
        found = [one for one in items if one.score >= row.threshold]
        checks = [check_of("pictures", len(items), found)]
        return Screened(
            label=found[0].text if found else cleared(checks), risky=bool(found), items=items, checks=checks
        )

"""Turns texts into vectors that lie close together where the texts mean the same, in any language."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from noria_components.capabilities.language.models import SENTENCES
from noria_components.capabilities.language.network import Floats, Network, windows

WIDTH = 384

# With its two marks, the length that the model was trained on.
_WINDOW = 126


class SentenceEncoder:
    def __init__(self, weights: Path) -> None:
        self._network = Network(weights / SENTENCES.folder)

    def encode(self, texts: Sequence[str]) -> Floats:
        """A vector of length 1 for each text. A long text's is the mean of its windows'."""
        if not texts:
            return np.zeros((0, WIDTH), np.float32)
        parts = [self._windows(text) for text in texts]
        vectors = iter(self._network.run([window for part in parts for window in part]))
        return unit(np.array([sum(islice(vectors, len(part))) for part in parts]))

    def _windows(self, text: str) -> list[list[int]]:
        ids = self._network.tokens(text).ids
        return [self._network.framed(ids[window]) for window in windows(len(ids), _WINDOW)]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled

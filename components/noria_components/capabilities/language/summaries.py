"""Picks the sentences that together come closest to the meaning of the whole text."""

from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Span
from noria_components.capabilities.language.cards import Summary, SummaryWanted
from noria_components.capabilities.language.encoding import SentenceEncoder, unit
from noria_components.capabilities.language.network import Floats
from noria_components.capabilities.language.sentences import sentences


class Summariser:
    def __init__(self, weights: Path) -> None:
        self._encoder = SentenceEncoder(weights)

    def answer(self, row: SummaryWanted) -> Summary:
        unique = {sentence.text: sentence for sentence in reversed(sentences(row.text))}
        pieces = sorted(unique.values())
        vectors = self._encoder.encode([piece.text for piece in pieces])
        # By length, so that headings and greetings count for little.
        whole = np.array([len(piece.text) for piece in pieces], np.float32) @ vectors
        chosen = [Span(**pieces[place]._asdict()) for place in covering(vectors, whole, row.sentences)]
        return Summary(summary="\n".join(span.text for span in chosen), sentences=chosen)


def covering(vectors: Floats, whole: Floats, most: int) -> list[int]:
    """In their order. Each step adds the vector that turns the sum of those chosen most towards the whole."""
    chosen: list[int] = []
    for _ in range(min(most, len(vectors))):
        likeness = unit(vectors + vectors[chosen].sum(axis=0)) @ whole
        likeness[chosen] = -np.inf
        chosen.append(int(likeness.argmax()))
    return sorted(chosen)

"""Finds the workspace's texts that mean most nearly what a query does, in any language."""

from pathlib import Path

import numpy as np

from noria_components.capabilities.knowledge.cards import Hit, Hits, Search, Searched
from noria_components.capabilities.language.encoding import WIDTH, SentenceEncoder
from noria_components.capabilities.language.sentences import is_chinese, sentences
from noria_components.capabilities.shelves import Derived, Kept, Shelf

# In characters: about as much as the encoder reads at once.
_PASSAGE = {False: 400, True: 150}


class Searcher:
    def __init__(self, weights: Path) -> None:
        self._encoder = SentenceEncoder(weights)

    def derive(self, entry: Searched) -> Derived:
        spans = passages(entry.text)
        return {
            "spans": spans,
            "vectors": self._encoder.encode([entry.text[start:end] for start, end in spans]),
        }

    def restock(self, shelf: Shelf) -> None:
        self._texts = shelf.entries()
        parts = [text.derived["vectors"] for text in self._texts]
        self._vectors = np.concatenate([np.zeros((0, WIDTH), np.float32), *parts])
        self._starts = np.cumsum([0, *map(len, parts)])
        self._topics = np.array([text.fields["topic"] for text in self._texts], object)

    def answer(self, row: Search) -> Hits:
        """A text is as close as its closest passage."""
        if not self._texts:
            return Hits(items=[])
        likeness = self._vectors @ self._encoder.encode([row.text])[0]
        best = np.maximum.reduceat(likeness, self._starts[:-1])
        places = np.flatnonzero((best >= row.least) & (self._topics == row.topic if row.topic else True))
        first = places[np.argsort(-best[places], kind="stable")[: row.most]]
        return Hits(
            items=[
                _hit(self._texts[at], likeness[self._starts[at] : self._starts[at + 1]].tolist())
                for at in first
            ]
        )


def _hit(kept: Kept, likeness: list[float]) -> Hit:
    score, cells = max(likeness), kept.fields
    start, end = kept.derived["spans"][likeness.index(score)]
    found = {"name": cells["name"] or None, "topic": cells["topic"] or None, "start": start, "end": end}
    return Hit(text=cells["text"][start:end], score=score, id=str(kept.id), **found)


def passages(text: str) -> list[list[int]]:
    """The start and end of each run of whole sentences. A blank line always begins another."""
    spans: list[list[int]] = []
    room = _PASSAGE[is_chinese(text)]
    for start, end, _ in sentences(text):
        if spans and end - spans[-1][0] <= room and text.count("\n", spans[-1][1], start) < 2:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return spans

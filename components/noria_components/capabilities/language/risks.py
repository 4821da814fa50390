"""Screens a text against the workspace's own words, and its own examples of each class."""

from collections.abc import Iterator, Sized
from pathlib import Path
from typing import Literal

import numpy as np

from noria_components.capabilities.answers import Check
from noria_components.capabilities.language.cards import SAFE, Example, Hit, Screened, Suspect
from noria_components.capabilities.language.encoding import SentenceEncoder
from noria_components.capabilities.language.sentences import Piece, sentences
from noria_components.capabilities.language.word_lists import WordList
from noria_components.capabilities.shelves import Derived, Shelf


class Screener:
    def __init__(self, weights: Path) -> None:
        self._encoder = SentenceEncoder(weights)
        self.restock(Shelf())

    def derive(self, entry: object) -> Derived:
        return {"vector": self._encoder.encode([entry.text])[0]} if isinstance(entry, Example) else {}

    def restock(self, shelf: Shelf) -> None:
        self._words = WordList((one.fields["word"], one.fields["label"]) for one in shelf.entries("words"))
        self._examples = shelf.entries("texts")
        self._vectors = np.array([one.derived["vector"] for one in self._examples], np.float32)

    def answer(self, row: Suspect) -> Screened:
        listed = self._words.hits(row.text)
        alike = sorted(self._alike(row), key=lambda hit: -(hit.score or 0)) if self._examples else []
        hits = [*listed, *alike]
        checks = [check_of("words", len(self._words), listed), check_of("texts", len(self._examples), alike)]
        return Screened(
            label=hits[0].label if hits else cleared(checks), risky=bool(hits), hits=hits, checks=checks
        )

    def _alike(self, row: Suspect) -> Iterator[Hit]:
        """Sentence by sentence, so that one cannot hide among many. If none is found, the text as a whole."""
        pieces = sentences(row.text)
        found = list(self._nearest(pieces, row.threshold))
        start, end = pieces[0].start, pieces[-1].end
        whole = [] if found or len(pieces) == 1 else [Piece(start, end, row.text[start:end])]
        yield from found or self._nearest(whole, row.threshold)

    def _nearest(self, pieces: list[Piece], threshold: float) -> Iterator[Hit]:
        for piece, vector in zip(pieces, self._encoder.encode([piece.text for piece in pieces]), strict=True):
            likeness = self._vectors @ vector
            example, score = self._examples[likeness.argmax()], float(likeness.max())
            if score >= threshold and (label := example.fields["label"]) != SAFE:
                yield Hit(**piece._asdict(), label=label, score=score, example=example.id)


def cleared(checks: list[Check]) -> str:
    """The label where nothing is found. An empty shelf must not pass everything as safe."""
    return SAFE if any(check.result == "passed" for check in checks) else "unchecked"


def check_of(section: str, entries: int, hits: Sized) -> Check:
    if not entries:
        return Check(name=section, result="not made", detail=f"The shelf has no {section}.")
    result: Literal["passed", "failed"] = "failed" if hits else "passed"
    return Check(name=section, result=result)

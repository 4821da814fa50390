"""Ranks a text's noun phrases by how close their meaning is to the whole text's."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Item
from noria_components.capabilities.language.cards import Keywords, KeywordsWanted
from noria_components.capabilities.language.encoding import SentenceEncoder
from noria_components.capabilities.language.network import Floats
from noria_components.capabilities.language.sentences import Piece, sentences
from noria_components.capabilities.language.tagging import Tagger
from noria_components.capabilities.language.words import runs

_CODES = {"ADJ": "a", "NOUN": "n", "PROPN": "n", "X": "n"}
_PHRASE = re.compile("a?n{1,3}")
# Chinese words of place, time and measure count as nouns, and name no subject.
_NO_SUBJECT = ("f", "q", "t")
# How much a phrase loses for being like one that is chosen already.
_VARIETY = 0.3


class KeywordFinder:
    def __init__(self, weights: Path) -> None:
        self._tagger, self._encoder = Tagger(), SentenceEncoder(weights)

    def answer(self, row: KeywordsWanted) -> Keywords:
        phrases = noun_phrases(self._tagger, row.text)
        vectors = self._encoder.encode([row.text, *phrases])
        chosen = varied(vectors[1:], vectors[0], row.most)
        return Keywords(keywords=[Item(text=phrases[place], score=score) for place, score in chosen])


def noun_phrases(tagger: Tagger, text: str) -> list[str]:
    """Each once, as it is first written."""
    phrases: dict[str, str] = {}
    for sentence in sentences(text):
        words = list(tagger.words(sentence))
        codes = "".join(
            "-" if word.tag in _NO_SUBJECT else _CODES.get(word.label or "", "-") for word in words
        )
        for phrase, _ in runs(
            _PHRASE, codes, [Piece(word.start, word.end, word.text) for word in words], text
        ):
            if len(phrase.text) > 1:
                phrases.setdefault(phrase.text.casefold(), " ".join(phrase.text.split()))
    return list(phrases.values())


def varied(vectors: Floats, whole: Floats, most: int) -> list[tuple[int, float]]:
    """Places chosen by maximal marginal relevance, with their likeness to the whole. The likest first."""
    likeness = vectors @ whole
    return sorted(
        ((place, float(likeness[place])) for place in _picks(vectors, likeness, most)), key=lambda p: -p[1]
    )


def _picks(vectors: Floats, likeness: Floats, most: int) -> Iterator[int]:
    repeated = np.zeros(len(vectors))
    for _ in range(min(most, len(vectors))):
        best = int(((1 - _VARIETY) * likeness - _VARIETY * repeated).argmax())
        repeated = np.maximum(repeated, vectors @ vectors[best])
        repeated[best] = np.inf
        yield best

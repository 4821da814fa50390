"""Corrects English words that no dictionary has, and Chinese characters that were typed for their sound."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from symspellpy import SymSpell, Verbosity

from noria_components.capabilities.language.cards import Corrected, Correction, Draft
from noria_components.capabilities.language.homophones import Homophones
from noria_components.capabilities.language.sentences import HAN, Piece, sentences
from noria_components.capabilities.language.words import ADDRESS, own_words
from noria_components.capabilities.shelves import Shelf

# Addresses, file names, codes and words with accents or apostrophes are taken whole, and so are left alone.
_WORD = re.compile(rf"{ADDRESS}|[^\W{HAN}]+(?:['’./\\][^\W{HAN}]+)*")
_SHORTEST, _TWO_EDITS_FROM = 3, 7


class Dictionary:
    def __init__(self) -> None:
        self._speller, folder = SymSpell(), Path(str(files("symspellpy")))
        self._speller.load_dictionary(folder / "frequency_dictionary_en_82_765.txt", 0, 1, encoding="utf-8")
        self._speller.load_bigram_dictionary(folder / "frequency_bigramdictionary_en_243_342.txt", 0, 2)

    def corrections(self, sentence: Piece) -> Iterator[Correction]:
        found = list(_WORD.finditer(sentence.text))
        around = ["", *(word[0].lower() for word in found), ""]
        for place, match in enumerate(found):
            word = match[0]
            if _is_checked(word, place) and (meant := self._meant(*around[place : place + 3])):
                start, end = (sentence.start + at for at in match.span())
                yield Correction(
                    start=start, end=end, text=word, label=meant if word.islower() else meant.capitalize()
                )

    def _meant(self, before: str, word: str, after: str) -> str | None:
        """Of the closest words, the commonest of those that are known to go with the neighbours."""
        near = self._speller.lookup(word, Verbosity.CLOSEST, 2 if len(word) >= _TWO_EDITS_FROM else 1)
        if not near or near[0].distance == 0:
            return None
        pairs = self._speller.bigrams
        best = max(near, key=lambda one: (f"{before} {one.term}" in pairs) + (f"{one.term} {after}" in pairs))
        return str(best.term)


class Corrector:
    def __init__(self, weights: Path) -> None:
        self._dictionary, self._homophones = Dictionary(), Homophones(weights)
        self._own: list[str] = []

    def restock(self, shelf: Shelf) -> None:
        self._own = own_words(shelf)

    def answer(self, row: Draft) -> Corrected:
        english = [one for sentence in sentences(row.text) for one in self._dictionary.corrections(sentence)]
        return corrected(row.text, [*english, *self._homophones.corrections(row.text)], self._own)


def corrected(text: str, corrections: list[Correction], own: list[str]) -> Corrected:
    """With those corrections made that lie within none of the workspace's own words."""
    folded = text.lower()
    present = [word for word in own if word.lower() in folded]
    spared = [found.span() for word in present for found in re.finditer(re.escape(word), text, re.IGNORECASE)]
    made = [
        one for one in corrections if not any(start <= one.start and one.end <= end for start, end in spared)
    ]
    made.sort(key=lambda one: one.start)
    for one in reversed(made):
        text = text[: one.start] + one.label + text[one.end :]
    return Corrected(corrected=text, corrections=made)


def _is_checked(word: str, place: int) -> bool:
    """A capital marks a name, except at the start of a sentence."""
    plain = word.isascii() and word.isalpha() and len(word) >= _SHORTEST
    return plain and (word.islower() or (place == 0 and word.istitle()))

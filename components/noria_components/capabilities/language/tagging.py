"""Gives each word its part of speech, in the terms of Universal Dependencies."""

import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from HanTa.HanoverTagger import HanoverTagger

from noria_components.capabilities.language.cards import Passage, Tagged, Word
from noria_components.capabilities.language.sentences import Piece, sentences
from noria_components.capabilities.language.words import Segmenter, own_words
from noria_components.capabilities.shelves import Shelf

# By the longest beginning of a tag. jieba's are in lower case, and HanTa's, the BNC's C5 tags, in upper case.
_BEGINNINGS = {
    "ADJ": "a b z AJ ORD",
    "ADP": "p PR IN AVP",
    "ADV": "ad d AV",
    "AUX": "VB VM",
    "CCONJ": "c CJC",
    "DET": "AT DT",
    "INTJ": "e o ITJ",
    "NOUN": "an f j k n q s t vn NN ZZ",
    "NUM": "m CRD",
    "PART": "u y POS TO XX",
    "PRON": "r PN DPS EX",
    "PROPN": "nr ns nt nz NP",
    "SCONJ": "CJS CJT",
    "VERB": "v VV VD VH",
    "X": "eng",
}
_PARTS = {beginning: part for part, beginnings in _BEGINNINGS.items() for beginning in beginnings.split()}
# HanTa's time grows with the square of a word's length.
_LONGEST_WORD = 24


class Tagger:
    def __init__(self, weights: Path | None = None) -> None:
        self._segmenter = Segmenter()
        # Given a bare name, it would first look for that pickle in the working folder.
        self._english = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))

    def restock(self, shelf: Shelf) -> None:
        if shelf.added or shelf.removed:
            self._segmenter = Segmenter(own_words(shelf))

    def answer(self, row: Passage) -> Tagged:
        return Tagged(words=[word for sentence in sentences(row.text) for word in self.words(sentence)])

    def words(self, sentence: Piece) -> Iterator[Word]:
        at = sentence.start
        for chinese, stretch in groupby(self._segmenter.tag(sentence.text), lambda pair: bool(pair[1])):
            pieces, tags = zip(*stretch, strict=True)
            for (start, end, text), tag in zip(pieces, tags if chinese else self._tags(pieces), strict=True):
                yield Word(start=at + start, end=at + end, text=text, label=_part(text, tag), tag=tag)

    def _tags(self, pieces: tuple[Piece, ...]) -> list[str]:
        words = [piece.text[-_LONGEST_WORD:].replace("’", "'") for piece in pieces]
        tags: list[str] = self._english.tag_sent(words, taglevel=0)
        return tags


def _part(word: str, tag: str) -> str:
    if not any(map(str.isalpha, word)):
        return {"N": "NUM", "P": "PUNCT"}.get(unicodedata.category(word[0])[0], "SYM")
    return _PARTS.get(tag[:3]) or _PARTS.get(tag[:2]) or _PARTS.get(tag[:1], "X")

"""Fills named fields with words of a text. A field that the text does not fill stays empty."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from noria_components.capabilities.language.cards import Fields, FieldsWanted, Filled
from noria_components.capabilities.language.gaps import Gaps
from noria_components.capabilities.language.inference import Inference
from noria_components.capabilities.language.questions import Reader
from noria_components.capabilities.language.sentences import Piece, is_chinese, sentences
from noria_components.capabilities.language.words import Segmenter, runs

_LEAST_ENTAILED, _LEAST_FIT = 0.5, 0.011
_SHORTLIST = 8
# In characters. With a name, they stay within what the model reads at once.
_LONGEST_VALUE, _CONTEXT = 70, 60

_CODES = {"m": "m", "q": "q", "t": "m", "n": "n", "j": "n", "s": "n", "b": "n", "e": "n"}
# Dates and nouns, amounts, and addresses. A number in digits is d.
_PHRASES = tuple(map(re.compile, ("[dm][dmq]*|n+", "d[dmq]*", "n+d[dmq]*")))
_AFTER_SIGN = re.compile(r"(?<=[：是为])\s*([^，。；！？：\n]+)")


class FieldFinder:
    def __init__(self, weights: Path) -> None:
        self._reader, self._inference = Reader(weights), Inference(weights)
        self._gaps, self._segmenter = Gaps(weights), Segmenter()

    def answer(self, row: FieldsWanted) -> Fields:
        fill = self._chinese if is_chinese(row.text) else self._english
        return Fields(fields=[fill(name, row.text) for name in row.fields])

    def _english(self, name: str, text: str) -> Filled:
        """The reader always answers, so the text must also bear its answer out."""
        span = self._reader.ask(f"What is the {name}?", text)
        if not span.text:
            return Filled(name=name)
        # The sentence before it often says what it is about.
        around = [one for one in sentences(text) if one.start <= span.end][-2:]
        claim = text[around[0].start : around[-1].end], f"The {name} is {span.text}."
        if (score := float(self._inference.entailment([claim])[0])) < _LEAST_ENTAILED:
            return Filled(name=name)
        return Filled(name=name, text=span.text, start=span.start, end=span.end, score=score)

    def _chinese(self, name: str, text: str) -> Filled:
        """A value must suggest the field's name by itself, and follow from the text around it."""
        values = [value for one in sentences(text) for value in proposals(self._segmenter, one, name)]
        naming = self._gaps.fits([("", name, f"：{value.text}。") for value in values])
        places = naming.argsort()[-_SHORTLIST:]
        values = [values[place] for place in places]
        gaps = [(f"{_around(value, text)}其中{name}是", value.text, "。") for value in values]
        scores = np.exp((naming[places] + self._gaps.fits(gaps)) / 2)
        if not values or scores.max() < _LEAST_FIT:
            return Filled(name=name)
        return Filled(name=name, score=float(scores.max()), **values[scores.argmax()]._asdict())


def proposals(segmenter: Segmenter, sentence: Piece, name: str) -> list[Piece]:
    """A Chinese sentence's amounts, dates and noun phrases, and what follows a colon or 是."""
    found = (_without(name, piece) for piece in _stretches(segmenter, sentence.text))
    unique = {piece.text: piece for piece in found if 1 < len(piece.text) <= _LONGEST_VALUE}
    at = sentence.start
    return [Piece(at + start, at + end, text) for start, end, text in unique.values() if text not in name]


def _stretches(segmenter: Segmenter, text: str) -> Iterator[Piece]:
    tagged = list(segmenter.tag(text))
    codes = "".join(_code(word.text, tag) for word, tag in tagged)
    for pattern in _PHRASES:
        yield from (piece for piece, _ in runs(pattern, codes, [word for word, _ in tagged], text))
    yield from (Piece(*found.span(1), found[1]) for found in _AFTER_SIGN.finditer(text))


def _code(word: str, tag: str) -> str:
    if tag:
        return _CODES.get(tag[0], "-")
    return "d" if word[0].isdigit() else "n" if word[0].isalpha() else "-"


def _without(name: str, piece: Piece) -> Piece:
    """A value often follows its field's name, with nothing between them."""
    rest = piece.text.rpartition(name)[2].lstrip("：:是为 ")
    return Piece(piece.end - len(rest), piece.end, rest)


def _around(value: Piece, text: str) -> str:
    return text[max(value.start - _CONTEXT, 0) : value.end + _CONTEXT].rstrip("。") + "。"

"""Finds the names of people, organisations and places: with BERT, and in Chinese with jieba's tagger."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Span
from noria_components.capabilities.language.cards import Entities, Passage
from noria_components.capabilities.language.models import NAMES
from noria_components.capabilities.language.network import Floats, Network, softmax, windows
from noria_components.capabilities.language.sentences import Piece, is_chinese, sentences
from noria_components.capabilities.language.words import Segmenter, runs

_LABELS = {"PER": "person", "ORG": "organisation", "LOC": "place", "MISC": "other"}
_WINDOW, _OVERLAP = 254, 32

_BODY = re.compile(
    "(?:公司|集团|银行|大学|学院|中学|小学|医院|研究所|研究院|委员会|协会|基金会|出版社|局|厂)$"
)
_CODES = {"nr": "r", "ns": "s", "nt": "t", "nz": "z", "vn": "n", "j": "n", "n": "n", "a": "n", "b": "n"}
_NAMES = re.compile("(?P<organisation>[rstz][rsznt]{0,4}?[Bt]B?|t)|(?P<person>r)|(?P<place>s)")


class EntityFinder:
    def __init__(self, weights: Path) -> None:
        self._network, self._segmenter = Network(weights / NAMES.folder), Segmenter()

    def answer(self, row: Passage) -> Entities:
        return Entities(entities=self.find(row.text))

    def find(self, text: str) -> list[Span]:
        found: list[Span] = []
        others = list(text)
        for sentence in sentences(text):
            if is_chinese(sentence.text):
                found += chinese_names(self._segmenter, sentence)
                others[sentence.start : sentence.end] = " " * (len(sentence.text) - 1) + "."
        if any(map(str.isalpha, others)):
            found += names(text, *self._judged("".join(others)), self._network.labels)
        return sorted(found, key=lambda span: span.start)

    def _judged(self, text: str) -> tuple[list[tuple[int, int]], Floats]:
        """Each word's place, and the probabilities of its first token."""
        tokens = self._network.tokens(text)
        ids, parts = tokens.ids, windows(len(tokens), _WINDOW, _OVERLAP)
        scores = np.empty((len(ids), len(self._network.labels)), np.float32)
        outputs = self._network.run([self._network.framed(ids[part]) for part in parts])
        for part, output in zip(parts, outputs, strict=True):
            # A token that is in two windows is judged in the one where it has more context.
            skipped = _OVERLAP // 2 if part.start else 0
            scores[part.start + skipped : part.stop] = output[1 + skipped : -1]
        firsts, offsets = np.flatnonzero(np.diff(np.array(tokens.word_ids), prepend=-1)), tokens.offsets
        lasts = [*firsts[1:] - 1, -1]
        places = [(offsets[first][0], offsets[last][1]) for first, last in zip(firsts, lasts, strict=True)]
        return places, softmax(scores[firsts])


def names(text: str, places: list[tuple[int, int]], shares: Floats, tags: Sequence[str]) -> list[Span]:
    """Joins words tagged like B-PER and I-PER. A name's score is that of its least certain word."""
    found: list[Span] = []
    open_kind = ""
    for (start, end), best, score in zip(places, shares.argmax(1), shares.max(1).tolist(), strict=True):
        role, _, kind = tags[best].partition("-")
        if kind and role == "I" and kind == open_kind:
            before = found.pop()
            start, score = before.start, min(score, before.score or 0)
        if open_kind := kind:
            found.append(Span(start=start, end=end, text=text[start:end], label=_LABELS[kind], score=score))
    return found


def chinese_names(segmenter: Segmenter, sentence: Piece) -> Iterator[Span]:
    """A name and the nouns after it are an organisation if they end in a word such as 公司."""
    tagged = list(segmenter.tag(sentence.text))
    codes = "".join(_code(word.text, tag) for word, tag in tagged)
    for (start, end, name), label in runs(_NAMES, codes, [word for word, _ in tagged], sentence.text):
        yield Span(start=sentence.start + start, end=sentence.start + end, text=name, label=label)


def _code(word: str, tag: str) -> str:
    if _BODY.search(word):
        return "t" if tag in ("nt", "ns", "nr") and not _BODY.fullmatch(word) else "B"
    return _CODES.get(tag[:2], "-") if len(word) > 1 else "-"

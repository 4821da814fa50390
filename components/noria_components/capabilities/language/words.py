"""Cuts a text into words: Chinese with jieba, and the rest at spaces and punctuation."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rjieba import Jieba

from noria_components.capabilities.language.cards import Passage, Words
from noria_components.capabilities.language.sentences import HAN, Piece
from noria_components.capabilities.shelves import Shelf

ADDRESS = r"https?://[!-~]*[A-Za-z0-9/=]|[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"

_LETTER = rf"(?:[^\W{HAN}]|[\u0300-\u036f])"
_SYMBOL = r"\S[\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
# The first group is a stretch of Chinese. It takes in the Latin letters of words such as T恤 and 卡拉OK.
_PARTS = re.compile(
    rf"""((?:[A-Za-z]*+[{HAN}][{HAN}，。、；：！？“”（）《》]*+)++(?:(?<=[{HAN}])[A-Z]++(?![!-~]))?)
    | ({ADDRESS}
    | \d+(?:[.,:/-]\d+)+%? | \d+% | (?:[A-Za-z]\.){{2,}}
    | (?i:[a-z]+(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|m|d|re|ve|ll)\b)
    | {_LETTER}+(?:-{_LETTER}+)*
    | [\U0001f1e6-\U0001f1ff]{{2}} | {_SYMBOL}(?:\u200d{_SYMBOL})*)""",
    re.VERBOSE,
)


class Segmenter:
    def __init__(self, own_words: Iterable[str] = ()) -> None:
        self._jieba = Jieba()
        for word in own_words:
            self._jieba.add_word(word, None, "nz")

    def cut(self, text: str) -> list[str]:
        """Punctuation is kept, and white space is not."""
        words: list[str] = []
        for chinese, other in _PARTS.findall(text):
            words += self._jieba.cut(chinese) if chinese else (other,)
        return words

    def tag(self, text: str) -> Iterator[tuple[Piece, str]]:
        """The same words, each with jieba's tag. One that is outside the Chinese stretches has none."""
        for part in _PARTS.finditer(text):
            start = part.start()
            for word, tag in self._jieba.tag(part[1]) if part[1] else [(part[2], "")]:
                yield Piece(start, start + len(word), word), tag
                start += len(word)


class Segmentation:
    def __init__(self, weights: Path) -> None:
        self._segmenter = Segmenter()

    def restock(self, shelf: Shelf) -> None:
        if shelf.added or shelf.removed:
            self._segmenter = Segmenter(own_words(shelf))

    def answer(self, row: Passage) -> Words:
        return Words(words=self._segmenter.cut(row.text))


def own_words(shelf: Shelf) -> list[str]:
    return [entry.fields["word"] for entry in shelf.entries()]


def runs(pattern: re.Pattern[str], codes: str, words: list[Piece], text: str) -> Iterator[tuple[Piece, str]]:
    """Where each word has one letter of `codes`: the stretches that match, each with its group's name."""
    for found in pattern.finditer(codes):
        start, end = words[found.start()].start, words[found.end() - 1].end
        yield Piece(start, end, text[start:end]), found.lastgroup or ""

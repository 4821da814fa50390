"""Finds listed words in a text, whatever their case or width, and with spaces or symbols put into them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator

from noria_components.capabilities.language.cards import SAFE, Hit
from noria_components.capabilities.language.sentences import has_han

# No listed word reaches across these.
_BREAKS = frozenset(",;:!?。\n")


class WordList:
    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        """Each is a word and its class."""
        self._loose: dict[str, tuple[str, str]] = {}
        self._literal: dict[str, tuple[str, str]] = {}
        for word, label in entries:
            # Without its symbols, "a$$" would be found in every "a".
            if (letters := "".join(_folded(word).split())).isalnum():
                self._loose[letters] = word, label
            elif letters:
                self._literal[_folded(word)] = word, label

    def __len__(self) -> int:
        return len(self._loose) + len(self._literal)

    def hits(self, text: str) -> list[Hit]:
        """Without those that lie within a phrase of the class `safe`."""
        found = [*_found(text, self._loose, _is_read), *_found(text, self._literal, bool)]
        reach = [0] * len(text)
        for hit in found:
            if hit.label == SAFE:
                reach[hit.start : hit.end] = [max(hit.end, end) for end in reach[hit.start : hit.end]]
        return sorted((hit for hit in found if hit.end > reach[hit.start]), key=lambda hit: hit.start)


def _found(text: str, words: dict[str, tuple[str, str]], is_read: Callable[[str], bool]) -> Iterator[Hit]:
    if not words:
        return
    read = [(place, one) for place, written in enumerate(text) for one in _folded(written) if is_read(one)]
    letters, lengths = "".join(one for _, one in read), sorted(set(map(len, words)))
    for first, (start, _) in enumerate(read):
        for length in lengths if _is_edge(text, start) else ():
            if first + length <= len(letters) and (listed := words.get(letters[first : first + length])):
                end = read[first + length - 1][0] + 1
                if _is_edge(text, end):
                    yield Hit(start=start, end=end, text=text[start:end], label=listed[1], word=listed[0])


def _folded(text: str) -> str:
    """Accents go too."""
    parts = unicodedata.normalize("NFKD", text).casefold()
    return "".join(part for part in parts if not unicodedata.combining(part))


def _is_read(character: str) -> bool:
    return character.isalnum() or character in _BREAKS


def _is_edge(text: str, place: int) -> bool:
    """Whether a word can begin or end here. In Chinese one can anywhere."""
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) < 2 or not (pair.isalpha() or pair.isdigit()) or has_han(pair)

"""Finds the graph's names in a text, whatever their case, width, accents or punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pyoxigraph import NamedNode
from rapidfuzz import process
from rapidfuzz.distance import OSA

from noria_components.capabilities.language.sentences import HAN

MOST_CANDIDATES = 20

_WORD = re.compile(rf"[{HAN}]|\d+|(?:[^\W\d_{HAN}]|[\u0300-\u036f])+[+#]*")
_PLURAL = re.compile(r"(?<=\w\w)(ies|(?<=ss|sh|ch|.x)es|(?<=[^su])s)$")
_BREAK = re.compile(r"[;!?。；！？，、]")
_MOST_WORDS, _SHORTEST_MISSPELT = 30, 8


class Word(NamedTuple):
    start: int
    end: int
    folded: str
    key: str
    """In the singular."""


class Mention(NamedTuple):
    start: int
    end: int
    candidates: list[NamedNode]
    exact: bool = True


def words(text: str) -> list[Word]:
    """Each Chinese character is one."""
    found = []
    for word in _WORD.finditer(text):
        parts = unicodedata.normalize("NFKD", word[0]).casefold()
        folded = (
            parts if parts.isascii() else "".join(part for part in parts if not unicodedata.combining(part))
        )
        found.append(Word(*word.span(), folded, _PLURAL.sub(lambda end: "y" * (end[0] == "ies"), folded)))
    return found


def key_of(name: str) -> str:
    return " ".join(word.key for word in words(name))


class Names:
    def __init__(self, named: Iterable[tuple[str, NamedNode]]) -> None:
        """Entities that share a name become candidates in this order."""
        self._bearers: defaultdict[str, dict[NamedNode, bool]] = defaultdict(dict)
        self._alike: defaultdict[tuple[object, ...], list[str]] = defaultdict(list)
        for name, entity in named:
            if (key := key_of(name)) and len(self._bearers[key]) < MOST_CANDIDATES:
                # Otherwise "it", "us" and "a" would be IT, the US and a grade.
                self._bearers[key][entity] = name.isupper() and name.isalpha() and len(name) <= 4
        for key in filter(_may_be_misspelt, self._bearers):
            self._alike[_outline(key)].append(key)
        self._longest = min(max((key.count(" ") + 1 for key in self._bearers), default=0), _MOST_WORDS)

    def bearers(self, name: str) -> list[NamedNode]:
        return list(self._bearers.get(key_of(name), ()))

    def similar(self, name: str) -> list[NamedNode]:
        close = process.extract(key_of(name), list(self._bearers), limit=5, score_cutoff=70)
        return list(dict.fromkeys(entity for key, _, _ in close for entity in self._bearers[key]))

    def find(self, text: str) -> list[Mention]:
        """From left to right, and the longest at each place."""
        found: list[Mention] = []
        all_words = words(text)
        for place, first in enumerate(all_words):
            if not found or first.start >= found[-1].end:
                stretches = (all_words[place : place + count] for count in range(self._longest, 0, -1))
                if mention := next(filter(None, (self._mention(text, one) for one in stretches)), None):
                    found.append(mention)
        return found

    def _mention(self, text: str, stretch: list[Word]) -> Mention | None:
        start, end, written = stretch[0].start, stretch[-1].end, " ".join(word.key for word in stretch)
        key = written if written in self._bearers else self._corrected(written)
        if key is None or _BREAK.search(text, start, end):
            return None
        bearers = [
            one for one, capitals in self._bearers[key].items() if text[start:end].isupper() or not capitals
        ]
        return Mention(start, end, bearers, key == written) if bearers else None

    def _corrected(self, key: str) -> str | None:
        alike = self._alike.get(_outline(key)) if _may_be_misspelt(key) else None
        close = process.extractOne(key, alike, scorer=OSA.distance, score_cutoff=1) if alike else None
        return close[0] if close else None


def _may_be_misspelt(key: str) -> bool:
    return len(key) >= _SHORTEST_MISSPELT and key.isascii()


def _outline(key: str) -> tuple[object, ...]:
    """What a slip of the pen leaves alone. "Pump P 101" is no slip for "pump P 102" or "pump Q 101"."""
    return key[:2], *(word if len(word) < 3 or word.isdigit() else "" for word in key.split())

"""Finds keywords among the timed words of a transcript."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from pypinyin import lazy_pinyin
from rapidfuzz import fuzz, process

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.speech.cards import Dictation, Mentions, Search
from noria_components.capabilities.speech.recognition import Recogniser
from noria_components.runtime.values import InputError

_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_LONGEST_PAUSE_S = 1.5


class Searcher:
    def __init__(self, weights: Path) -> None:
        self._recogniser = Recogniser(weights)

    def answer(self, row: Search) -> Mentions:
        if not all(map(_sounds, row.keywords)):
            raise InputError("Each keyword needs a letter or a digit.")
        dictation = Dictation.model_construct(file=row.file, language=row.language, words=True)
        return Mentions(
            mentions=find(self._recogniser.answer(dictation).words or [], row.keywords, row.least)
        )


def find(words: Sequence[Segment], keywords: Iterable[str], least: float) -> list[Segment]:
    """In the order of time. One keyword's mentions never overlap."""
    sounds = _sounds(" ".join(str(word.text) for word in words))
    owners = [place for place, word in enumerate(words) for _ in _units(str(word.text))]
    found = []
    for keyword in dict.fromkeys(keywords):
        taken: set[int] = set()
        for score, run in sorted(_runs(sounds, keyword, least), key=lambda one: (-one[0], len(one[1]))):
            said = words[owners[run[0]] : owners[run[-1]] + 1]
            pauses = (after.start - before.end for before, after in pairwise(said))
            if taken.isdisjoint(run) and max(pauses, default=0) <= _LONGEST_PAUSE_S:
                taken.update(run)
                text = ("" if _is_chinese(keyword) else " ").join(str(word.text) for word in said)
                found.append(
                    Segment(start=said[0].start, end=said[-1].end, text=text, label=keyword, score=score)
                )
    return sorted(found, key=lambda mention: mention.start)


def _runs(sounds: list[str], keyword: str, least: float) -> Iterator[tuple[float, range]]:
    """Spaces do not count, since the recogniser may write "wood cutter" for "woodcutter"."""
    wanted = _sounds(keyword)
    for size in [len(wanted)] if _is_chinese(keyword) else range(max(len(wanted) - 1, 1), len(wanted) + 2):
        runs = ["".join(sounds[at : at + size]) for at in range(len(sounds) - size + 1)]
        for _, score, at in process.extract_iter(
            "".join(wanted), runs, scorer=fuzz.ratio, score_cutoff=100 * least
        ):
            yield round(score / 100, 3), range(at, at + size)


def _sounds(text: str) -> list[str]:
    """The recogniser often takes a Chinese character for another that sounds the same."""
    units = _units(text)
    pinyin = iter(lazy_pinyin("".join(filter(_is_chinese, units)), errors=list))  # type: ignore[arg-type]
    return [next(pinyin) if _is_chinese(unit) else unit for unit in units]


def _units(text: str) -> list[str]:
    return _UNIT.findall(unicodedata.normalize("NFKC", text).casefold())


def _is_chinese(text: str) -> bool:
    return any("\u3400" <= character <= "\u9fff" for character in text)

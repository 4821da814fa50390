"""Hides each Chinese character in turn, and sees whether BERT much prefers another with the same sound."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import log
from pathlib import Path

import numpy as np
from pypinyin import Style, pinyin

from noria_components.capabilities.language.cards import Correction
from noria_components.capabilities.language.models import CHARACTERS, MASK
from noria_components.capabilities.language.network import Floats, Network, softmax, windows
from noria_components.capabilities.language.sentences import has_han

_WINDOW = 126
# One pass hides every eighth character, so the time grows only in step with the text.
_STRIDE = 8
# The other character must be this probable, and this many times as probable as the written one.
_LEAST_PROBABLE, LEAST_ODDS = 0.3, 300
# Many speakers do not tell zh from z, ch from c, sh from s, or -ng from -n.
_BLURRED = re.compile("(?<=[zcs])h|(?<=n)g")


class Homophones:
    def __init__(self, weights: Path) -> None:
        self._network = Network(weights / CHARACTERS.folder)
        self._mask = self._network.tokenizer.token_to_id(MASK)

    def corrections(self, text: str) -> list[Correction]:
        tokens = self._network.tokens(text)
        ids, names, offsets = tokens.ids, tokens.tokens, tokens.offsets
        doubts = {}
        for window in windows(len(ids), _WINDOW):
            places = [place for place in range(window.start, window.stop) if has_han(names[place])]
            for place, scores in self._hidden(ids, window, places):
                if better := self._better(ids[place], scores):
                    doubts[place] = better
        return [
            Correction(start=start, end=end, text=text[start:end], label=meant, score=score)
            for place, (_, meant, score) in sorted(doubts.items())
            # One wrong character also casts doubt on its neighbours.
            if all(doubts[place] >= doubts.get(beside, ()) for beside in (place - 1, place + 1))
            for start, end in [offsets[place]]
        ]

    def _hidden(self, ids: list[int], window: slice, places: list[int]) -> Iterator[tuple[int, Floats]]:
        """For each place, the scores of all tokens when it is hidden."""
        passes = [hidden for first in range(_STRIDE) if (hidden := places[first::_STRIDE])]
        if passes:
            inputs = np.tile(self._network.framed(ids[window]), (len(passes), 1))
            for tokens, hidden in zip(inputs, passes, strict=True):
                tokens[np.array(hidden) - window.start + 1] = self._mask
            order = (place for hidden in passes for place in hidden)
            yield from zip(order, self._network.run_together(inputs), strict=True)

    def _better(self, written: int, scores: Floats) -> tuple[float, str, float] | None:
        """The logarithm of its odds against the written character, itself, and its probability."""
        best = int(scores.argmax())
        meant, typed = (self._network.tokenizer.id_to_token(one) or "" for one in (best, written))
        odds = float(scores[best] - scores[written])
        if odds < log(LEAST_ODDS) or not sounds(meant) & sounds(typed):
            return None
        share = float(softmax(scores)[best])
        return (odds, meant, share) if share >= _LEAST_PROBABLE else None


@lru_cache(maxsize=30_000)
def sounds(token: str) -> frozenset[str]:
    """Every reading of one character, without tones. Any other token has none."""
    if len(token) != 1 or not has_han(token):
        return frozenset()
    return frozenset(_BLURRED.sub("", reading) for reading in pinyin(token, Style.NORMAL, heteronym=True)[0])

"""Finds the words of an English text that answer a question."""

from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Span
from noria_components.capabilities.language.models import ANSWERS, MAX_TOKENS
from noria_components.capabilities.language.network import Floats, Network, softmax, windows
from noria_components.runtime.values import InputError

_LONGEST_QUESTION, _LONGEST_ANSWER, _OVERLAP = 128, 30, 64


class Reader:
    def __init__(self, weights: Path) -> None:
        self._network = Network(weights / ANSWERS.folder)

    def ask(self, question: str, text: str) -> Span:
        """The model always answers, also where the text does not."""
        asked, tokens = self._network.tokens(question).ids, self._network.tokens(text)
        if len(asked) > _LONGEST_QUESTION:
            raise InputError(f"The question has {len(asked):,} tokens. The limit is {_LONGEST_QUESTION}.")
        if not (ids := tokens.ids):
            return Span(start=0, end=0, text="", score=0)
        parts = windows(len(ids), MAX_TOKENS - len(asked) - 3, _OVERLAP)
        outputs = self._network.run([self._network.framed(asked, ids[part]) for part in parts])
        _, score, first, last = max(
            _best(output[len(asked) + 2 : -1], part.start)
            for part, output in zip(parts, outputs, strict=True)
        )
        words, offsets = np.array(tokens.word_ids), tokens.offsets
        start = offsets[int(words.searchsorted(words[first]))][0]
        end = offsets[int(words.searchsorted(words[last], "right")) - 1][1]
        return Span(start=start, end=end, text=text[start:end], score=score)


def _best(scores: Floats, offset: int) -> tuple[float, float, int, int]:
    """A window's answer: its raw score, which compares across windows, its probability, and its two ends."""
    starts, ends = softmax(scores.T)
    spans = np.tril(np.triu(np.outer(starts, ends)), _LONGEST_ANSWER - 1)
    first, last = divmod(int(spans.argmax()), len(spans))
    return float(scores[first, 0] + scores[last, 1]), float(spans[first, last]), offset + first, offset + last

"""Judges whether a text bears out a statement. Labels, feelings and fields are put to it as statements."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from noria_components.capabilities.language.models import INFERENCE, MAX_TOKENS
from noria_components.capabilities.language.network import Floats, Network, softmax, windows
from noria_components.capabilities.language.sentences import is_chinese
from noria_core.errors import TooLarge

ENTAILED, NEUTRAL, CONTRADICTED = range(3)
MAX_TOKENS_READ = 20_000

_LONGEST_STATEMENT = MAX_TOKENS // 2


class Inference:
    def __init__(self, weights: Path) -> None:
        self._network = Network(weights / INFERENCE.folder)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each text and statement: how probably it is entailed, left open, and contradicted.

        A long text is judged in windows, and gets their mean.
        """
        tokens = {text: self._network.tokens(text).ids for text in {text for pair in pairs for text in pair}}
        parts = [self._windows(tokens[text], tokens[statement]) for text, statement in pairs]
        inputs = [window for part in parts for window in part]
        if (read := sum(map(len, inputs))) > MAX_TOKENS_READ:
            raise TooLarge(
                f"The text is read once for each of {len(pairs):,} statements, which makes {read:,} tokens. "
                f"The limit is {MAX_TOKENS_READ:,}. Send a shorter text, or ask less of it."
            )
        shares = map(softmax, self._network.run(inputs))
        return np.array([sum(islice(shares, len(part))) / len(part) for part in parts]).reshape(-1, 3)

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self.judge(pairs)[:, ENTAILED]

    def choose(
        self, text: str, labels: Sequence[str], template: str | None = None, several: bool = False
    ) -> dict[str, float]:
        """The likeliest label first. They sum to 1, unless several may hold at once."""
        template = template or (
            "这段话是关于{}的。" if is_chinese("".join(labels)) else "This text is about {}."
        )
        shares = self.judge([(text, template.replace("{}", label)) for label in labels])
        # Most statements about a topic are left open, so the other two shares tell labels apart.
        odds = shares[:, ENTAILED] / shares[:, CONTRADICTED]
        scores = odds / (1 + odds if several else odds.sum())
        return dict(sorted(zip(labels, scores.tolist(), strict=True), key=lambda pair: -pair[1]))

    def _windows(self, text: list[int], statement: list[int]) -> list[list[int]]:
        if len(statement) > _LONGEST_STATEMENT:
            raise TooLarge(f"A statement has {len(statement):,} tokens. The limit is {_LONGEST_STATEMENT}.")
        room = MAX_TOKENS - len(self._network.framed([], statement))
        return [self._network.framed(text[window], statement) for window in windows(len(text), room)]

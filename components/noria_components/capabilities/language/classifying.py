"""Sorts texts by feeling, or into the caller's own labels, with no training."""

from pathlib import Path

import numpy as np

from noria_components.capabilities.answers import Classified
from noria_components.capabilities.language.cards import Choice, Opinion, Sentiment
from noria_components.capabilities.language.inference import CONTRADICTED, ENTAILED, Inference
from noria_components.capabilities.language.sentences import is_chinese

FEELINGS = ("positive", "neutral", "negative")
STATEMENTS = {
    False: ("The writer is pleased.", "The writer is displeased."),
    True: ("作者很满意。", "作者很不满。"),
}


class SentimentJudge:
    def __init__(self, weights: Path) -> None:
        self._inference = Inference(weights)

    def answer(self, row: Opinion) -> Sentiment:
        judged = self._inference.judge([(row.text, one) for one in STATEMENTS[is_chinese(row.text)]])
        # A plain complaint often does not entail displeasure, yet contradicts pleasure.
        shares = feelings(*np.maximum(judged[:, ENTAILED], judged[::-1, CONTRADICTED]).tolist())
        label = max(shares, key=shares.__getitem__)
        return Sentiment(label=label, probabilities=shares, confidence=shares[label])


class LabelChooser:
    def __init__(self, weights: Path) -> None:
        self._inference = Inference(weights)

    def answer(self, row: Choice) -> Classified:
        shares = self._inference.choose(row.text, row.labels, row.template, row.several)
        return Classified(label=next(iter(shares)), probabilities=shares)


def feelings(pleased: float, displeased: float) -> dict[str, float]:
    """A text is neutral where it shows neither feeling, or both."""
    positive, negative = pleased * (1 - displeased), displeased * (1 - pleased)
    return dict(zip(FEELINGS, (positive, 1 - positive - negative, negative), strict=True))

"""What the text algorithms do alike: learn on each fold, calibrate, and learn again from every row."""

import time
from abc import ABC, abstractmethod

import numpy as np

from noria_components.algorithms.linear import outputs_of
from noria_components.algorithms.logistic import Floats, sharpness
from noria_components.algorithms.protocol import Alarm, Data, Fit, Rows, Weights
from noria_components.texts.corpus import Corpus
from noria_components.texts.members import Learnt
from noria_components.training.records import Params

# A refit takes 1.3 folds' time. The search keeps time for three members, and these blends have about six.
_REFIT_FOLDS = 2.5


class Learner(ABC):
    cost_us = 0.0  # Of one row, beyond the head and what all members share.

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @abstractmethod
    def learn(
        self, params: Params, data: Data, known: Rows, asked: Rows, time_is_up: Alarm
    ) -> tuple[Learnt, Floats]:
        """Learn from the texts at some places of the corpus, and give the logits of those at others."""

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        started, places, parts = time.monotonic(), self._corpus.places, []
        first: Learnt | None = None
        for fold in data.folds:
            learnt, logits = self.learn(params, data, places(data.rest(fold)), places(fold), time_is_up)
            # Later folds may have been cut short.
            first = first or learnt
            parts.append(logits)
        logits = np.vstack(parts)
        factor = sharpness(logits, data.target[data.held_out])
        refit_s = _REFIT_FOLDS * (time.monotonic() - started) / len(data.folds)
        return Fit((first or learnt).weights(factor, self.cost_us), outputs_of(logits) * factor, 1, refit_s)

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        everything = np.arange(len(self._corpus.texts))
        learnt, _ = self.learn(params, data, everything, everything[:1], time_is_up)
        return fit.weights if time_is_up() else learnt.weights(fit.weights.output.scale, self.cost_us)

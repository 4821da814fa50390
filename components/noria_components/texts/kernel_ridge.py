"""Kernel ridge regression on a frozen encoder's vectors. It parts classes that no straight border does."""

import numpy as np
from optuna import Trial

from noria_components.algorithms.logistic import Floats, Head
from noria_components.algorithms.protocol import Alarm, Data, Rows
from noria_components.runtime.kernel import directions, likeness
from noria_components.texts.corpus import Corpus
from noria_components.texts.frozen import Frozen
from noria_components.texts.learner import Learner
from noria_components.texts.members import Learnt
from noria_components.training.records import Params

_MOST_LANDMARKS, _ROWS_AT_ONCE = 4000, 4000
# A landmark is the mean of so many neighbours, so that a model holds no single text's vector.
_NEIGHBOURS = 3
_JITTER = 0.01
# Brings scores between 0 and 1 near the scale of logits, where calibration starts.
_LOGITS = 8.0


class KernelRidge(Learner):
    most_trials = 6
    starts: tuple[Params, ...] = ({"penalty": 0.1, "narrowness": 1.5},)

    def __init__(self, corpus: Corpus, frozen: Frozen) -> None:
        super().__init__(corpus)
        self._encoder, self._centre = frozen.encoder, frozen.vectors.mean(axis=0)
        self._centred = frozen.vectors - self._centre
        self._landmarks = min(_MOST_LANDMARKS, 1 + len(corpus.texts) // 2)
        self.cost_us = self._landmarks * len(self._centre) / 4000

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "penalty": trial.suggest_float("penalty", 0.02, 2.0, log=True),
            "narrowness": trial.suggest_float("narrowness", 0.5, 4.0, log=True),
        }

    def learn(
        self, params: Params, data: Data, known: Rows, asked: Rows, time_is_up: Alarm
    ) -> tuple[Learnt, Floats]:
        known, narrowness = np.random.default_rng(data.seed).permutation(known), float(params["narrowness"])
        landmarks, labels = self._place(known), self._corpus.labels
        shares = np.bincount(labels[known], minlength=data.classes).astype(np.float32) / len(known)
        mean = likeness(self._centred[known[:1000]], landmarks, narrowness).mean(axis=0)
        gram = likeness(landmarks.T, landmarks, narrowness) + _JITTER * np.eye(len(mean))
        gram *= float(params["penalty"])
        pull = np.zeros((len(mean), data.classes))
        for at in range(0, len(known), _ROWS_AT_ONCE):
            rows = known[at : at + _ROWS_AT_ONCE]
            alike = likeness(self._centred[rows], landmarks, narrowness) - mean
            gram += alike.T @ alike
            pull += alike.T @ ((labels[rows, None] == np.arange(data.classes)) - shares)
            if time_is_up():
                break
        weight = _LOGITS * np.linalg.solve(gram, pull)
        head = Head(weight, _LOGITS * shares - mean @ weight)
        kernel = {
            "centre": self._centre,
            "landmarks": landmarks.astype(np.float16),
            "narrowness": np.array(narrowness),
        }
        parts = np.array_split(asked, 1 + len(asked) // _ROWS_AT_ONCE)
        logits = [head.logits(likeness(self._centred[part], landmarks, narrowness)) for part in parts]
        return Learnt(head, encoder=self._encoder, kernel=kernel), np.vstack(logits)

    def _place(self, known: Rows) -> Floats:
        """The landmarks as columns, rounded as the model will hold them."""
        pool = directions(self._centred[known[: 2 * self._landmarks]])
        count, firsts = min(_NEIGHBOURS, len(pool)), pool[: self._landmarks]
        nearest = [
            np.argpartition(part @ pool.T, -count, axis=1)[:, -count:].copy()
            for part in np.array_split(firsts, 1 + len(firsts) // 500)
        ]
        return directions(pool[np.vstack(nearest)].mean(axis=1)).T.astype(np.float16).astype(np.float32)

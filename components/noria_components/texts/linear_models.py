"""Linear models on n-grams, on the vectors of a frozen encoder, and on both."""

import numpy as np
from optuna import Trial
from scipy.sparse import csr_array

from noria_components.algorithms.linear import LinearHead
from noria_components.algorithms.logistic import Floats, fit_head
from noria_components.algorithms.protocol import Alarm, Data, Rows
from noria_components.texts.corpus import Corpus
from noria_components.texts.frozen import Frozen
from noria_components.texts.learner import Learner
from noria_components.texts.members import Learnt
from noria_components.texts.sparse_logistic import Descent, fit_sparse
from noria_components.training.records import Params

# Each has a few settings, and more trials would only fit the validation rows' noise.
_MOST_TRIALS = 12


class Ngrams(Learner):
    """With vectors, one model learns from them and the n-grams together."""

    most_trials = _MOST_TRIALS

    def __init__(self, corpus: Corpus, matrix: csr_array, frozen: Frozen | None = None) -> None:
        super().__init__(corpus)
        self._matrix, self._encoder = matrix, frozen.encoder if frozen else None
        self._vectors = frozen.vectors if frozen else np.empty((len(corpus.texts), 0), np.float32)
        share: Params = {"vector_share": 1.0} if frozen else {}
        self.starts = ({"rate": 2.0, "epochs": 8, "dropout": 0.3, **share},)

    def suggest(self, trial: Trial, data: Data) -> Params:
        params: Params = {
            "rate": trial.suggest_float("rate", 0.5, 8.0, log=True),
            "epochs": trial.suggest_int("epochs", 4, 20, log=True),
            "dropout": trial.suggest_float("dropout", 0.0, 0.7),
        }
        if self._encoder:
            params["vector_share"] = trial.suggest_float("vector_share", 0.3, 3.0, log=True)
        return params

    def learn(
        self, params: Params, data: Data, known: Rows, asked: Rows, time_is_up: Alarm
    ) -> tuple[Learnt, Floats]:
        rate, dropout, share = (float(params.get(name, 0)) for name in ("rate", "dropout", "vector_share"))
        descent = Descent(rate, int(params["epochs"]), dropout, share, data.seed)
        table, head = fit_sparse(
            self._matrix, self._vectors, self._corpus.labels, known, data.classes, descent, time_is_up
        )
        logits = self._matrix[asked] @ table + head.logits(self._vectors[asked])
        return Learnt(head, table, self._encoder), logits


class Embeddings(Learner):
    """A fit takes seconds at most and is worth little when cut short, so it does not ask the alarm."""

    most_trials, starts = _MOST_TRIALS, LinearHead.starts

    def __init__(self, corpus: Corpus, frozen: Frozen) -> None:
        super().__init__(corpus)
        self._encoder, self._vectors = frozen.encoder, frozen.vectors

    def suggest(self, trial: Trial, data: Data) -> Params:
        return LinearHead().suggest(trial, data)

    def learn(
        self, params: Params, data: Data, known: Rows, asked: Rows, time_is_up: Alarm
    ) -> tuple[Learnt, Floats]:
        settings = float(params["penalty"]), float(params["whitening"])
        head = fit_head(self._vectors[known], self._corpus.labels[known], data.classes, *settings)
        return Learnt(head, encoder=self._encoder), head.logits(self._vectors[asked])

"""The algorithm that fine-tunes an encoder: all its layers on a GPU, and the upper two on a CPU."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from optuna import Trial

from noria_components.algorithms.logistic import Floats
from noria_components.algorithms.protocol import Alarm, Data, Rows
from noria_components.embeddings.encoders import TOKENIZER_FILE, TextEncoder
from noria_components.runtime.embedding import Tokens
from noria_components.texts.corpus import Corpus
from noria_components.texts.learner import Learner
from noria_components.texts.members import Learnt
from noria_components.training.records import Params

if TYPE_CHECKING:
    from noria_components.texts.network import Network

_CPU_LAYERS = 2
# In passes of a frozen encoder over the texts: one through all layers, and for each fold two epochs.
_FIRST_PASS, _FOLD_PASSES = 1.5, 3.0
_IMPORT_S = 5.0


def cpu_seconds(embedding_s: float, folds: int) -> float:
    """The shortest trial that is worth running, from the time that the encoder takes to embed the texts."""
    return _IMPORT_S + embedding_s * (_FIRST_PASS + _FOLD_PASSES * folds)


class FineTuning(Learner):
    def __init__(
        self, corpus: Corpus, encoder: TextEncoder, source: Path, row_us: float, trial_s: float, gpu: bool
    ) -> None:
        super().__init__(corpus)
        self._encoder, self._source, self.cost_us, self._trial_s = encoder, source, row_us, trial_s
        self._loaded: tuple[Network, Rows] | None = None
        self.most_trials = 6 if gpu else 3
        # The fewer layers learn, the further each must move.
        rate = 4e-5 if gpu else 3e-4
        self._rates = rate / 3, rate * 3
        self.starts: tuple[Params, ...] = ({"rate": rate, "epochs": 4},)

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "rate": trial.suggest_float("rate", *self._rates, log=True),
            "epochs": trial.suggest_int("epochs", 2, 10),
        }

    def learn(
        self, params: Params, data: Data, known: Rows, asked: Rows, time_is_up: Alarm
    ) -> tuple[Learnt, Floats]:
        ends = time.monotonic() + self._trial_s / len(data.folds)
        # torch takes seconds to import, which only a budget that fine-tunes should pay for.
        from noria_components.texts.tuner import Schedule, Tuner

        self._loaded = self._loaded or self._load(data)
        tuner = Tuner(*self._loaded, self._corpus.labels, data)
        schedule = Schedule(float(params["rate"]), int(params["epochs"]), ends - time.monotonic())
        head = tuner.tune(known, len(asked), schedule, time_is_up)
        return Learnt(head, encoder=self._encoder, tuned=tuner.tensors), head.logits(tuner.vectors(asked))

    def _load(self, data: Data) -> "tuple[Network, Rows]":
        import torch

        from noria_components.embeddings.bert import read_bert
        from noria_components.texts.network import Network

        torch.set_num_threads(data.threads)
        torch.manual_seed(data.seed)
        bert = read_bert(self._source, self._encoder.tokens)
        prepare = Tokens((self._source / TOKENIZER_FILE).read_bytes(), self._encoder.tokens, frozenset())
        tokens = [prepare(text) for text in self._corpus.texts]
        upper, device = (bert.layers, "cuda") if data.gpu else (_CPU_LAYERS, "cpu")
        return Network(bert, tokens, upper, device), np.array([len(one) for one in tokens])

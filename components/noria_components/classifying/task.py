"""What every algorithm learns from and is judged by, and what it gives back."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from noria_components.algorithms.linear import outputs_of
from noria_components.algorithms.logistic import Floats, sharpness
from noria_components.algorithms.protocol import Data, Rows, Weights
from noria_components.classifying.evaluation import label_of
from noria_components.neural.samples import Sample
from noria_components.neural.splitting import split
from noria_components.runtime.manifest import EmbeddingStep, Matrix, Pretrained
from noria_components.training.judge import Judge
from noria_components.training.records import TrainingSpec

# A small set gives a larger share for validation, or the choice between algorithms would be chance.
_LEAST_SHARE, _MOST_SHARE, _ENOUGH_VALIDATED = 0.15, 0.25, 120


@dataclass(frozen=True)
class Fitted:
    """An encoder with its head, and logits for files that neither had learnt from."""

    step: EmbeddingStep
    files: Mapping[str, bytes]
    head: Weights
    scores: Matrix
    truth: Rows
    pretrained: tuple[Pretrained, ...]


class Task:
    def __init__(self, samples: Sequence[Sample], spec: TrainingSpec) -> None:
        wanted = _ENOUGH_VALIDATED / max(1, sum(not one.is_test for one in samples))
        self.parts = split(samples, spec.seed, min(max(wanted, _LEAST_SHARE), _MOST_SHARE))
        self.classes = tuple(sorted(set(map(label_of, samples))))
        self._indexes = {name: index for index, name in enumerate(self.classes)}
        validation = self.parts.validation
        rest = [] if validation is self.parts.train else _spread(self.parts.train, spec.seed)
        # Validation comes first, and any number of those after it is a fair sample.
        self.learning = [*validation, *rest]
        target, self.held_out = self.target(self.learning), np.arange(len(validation))
        self.data = Data(
            np.empty((len(target), 0)), (), target, len(self.classes), (self.held_out,), spec.seed
        )
        self.judge = Judge(self.classes, target, len(self.parts.test), spec.options)

    def target(self, samples: Sequence[Sample]) -> Rows:
        return np.array([self._indexes[label_of(one)] for one in samples], dtype=np.intp)

    def loss(self, scores: Matrix) -> float:
        """Of the runtime's scores for the validation files."""
        return self.judge.loss(self.data, scores, self.held_out)

    def loss_of(self, logits: Floats) -> float:
        """As `loss`, from a column for each class, and as they would do once calibrated."""
        return self.loss(outputs_of(logits) * sharpness(logits, self.data.target[self.held_out]))


def _spread(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """Shuffled, with one of each class in front."""
    mixed = random.Random(seed).sample(samples, len(samples))
    firsts = {one.item for one in {label_of(one): one for one in mixed}.values()}
    return sorted(mixed, key=lambda one: one.item not in firsts)

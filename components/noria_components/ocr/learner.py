"""A recogniser with its lines, as the training loop takes it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from optuna.trial import BaseTrial
from PIL import Image
from torch import Tensor, nn

from noria_components.neural.candidates import Network
from noria_components.neural.devices import on_device
from noria_components.neural.export import to_onnx
from noria_components.neural.learner import Course, decayed, shuffled
from noria_components.neural.pictures import Pictures
from noria_components.neural.weights import Weights
from noria_components.ocr.distortion import distorted
from noria_components.ocr.evaluation import pooled_error_rate
from noria_components.ocr.parts import Part, recogniser_part
from noria_components.ocr.recognisers import DESIGNS, HEIGHT, STRIDE, LineNetwork
from noria_components.ocr.rendering import Typesetter
from noria_components.ocr.truth import TALLEST_LINE, Line
from noria_components.runtime.ocr.recogniser import Floats, LineShape, Recognition, decode

_STEP = 32
# CTC needs a step for each character, and a blank between two alike.
_STEPS_A_LETTER, _MOST_STRETCH = 2.5, 2.0
_CPU_COLUMNS, _GPU_COLUMNS, _MOST_LINES = 2048, 8192, 64  # Of a batch.
_WEIGHT_DECAY = 0.05
_ENOUGH_VIEWS, _LEAST_EPOCHS, _MOST_EPOCHS = 400_000, 20, 500
_STARTS = (
    {"lr": 2e-3, "augmentation": 0.8, "rendered": 0.3},
    {"lr": 1e-3, "augmentation": 0.5, "rendered": 0.1},
)

Batch = tuple[Tensor, Tensor, list[int]]  # The lines, all their characters in a row, and each one's count.


class Lessons:
    """What all the trials of a search learn from and are judged by."""

    def __init__(self, train: Sequence[Line], validation: Sequence[Line], on_gpu: bool = False) -> None:
        self.train, self.validation, self.pictures = train, validation, Pictures(TALLEST_LINE)
        self.columns = _GPU_COLUMNS if on_gpu else _CPU_COLUMNS
        self.alphabet = tuple(sorted({letter for line in train for letter in line.text}))
        self.codes = {letter: code for code, letter in enumerate(self.alphabet, 1)}
        self.shape = LineShape(height=HEIGHT, step=_STEP, stretch=_stretch(train), tones="ink")
        self.typesetter = Typesetter(self.alphabet)
        self.sheets = [_sheet(self.shape.width_of(line.size)) for line in train]

    def network(self, algorithm: str, weights: Weights) -> Network:
        epochs = min(max(_LEAST_EPOCHS, _ENOUGH_VIEWS / len(self.train)), _MOST_EPOCHS)
        course = Course(epochs, least_epochs=1, clip=5.0)
        return Network(algorithm, partial(LineLearner, self, algorithm, weights), course, _STARTS)


class LineLearner:
    def __init__(self, lessons: Lessons, algorithm: str, weights: Weights, trial: BaseTrial) -> None:
        self._lessons, self._algorithm, self._weights = lessons, algorithm, weights
        self._lr = trial.suggest_float("lr", 3e-4, 5e-3, log=True)
        self._strength = trial.suggest_float("augmentation", 0, 1)
        self._rendered = trial.suggest_float("rendered", 0, 0.6)
        self.network = LineNetwork(DESIGNS[algorithm], weights, len(lessons.alphabet))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return decayed(self.network, self._lr, _WEIGHT_DECAY)

    def plan(self, rng: np.random.Generator) -> list[list[int]]:
        """Lines of about one width share a batch, so that little of it is padding."""
        batches = [
            [alike[place] for place in batch]
            for width, alike in _grouped(self._lessons.sheets).items()
            for batch in shuffled(len(alike), self._batch_size(width), rng)
        ]
        return [batches[place] for place in rng.permutation(len(batches))]

    def load(self, indexes: Sequence[int], rng: np.random.Generator) -> Batch:
        lessons = self._lessons
        pictures, texts = zip(*(self._example(lessons.train[index], rng) for index in indexes), strict=True)
        views = [
            distorted(one, lessons.shape, lessons.sheets[indexes[0]], self._strength, rng) for one in pictures
        ]
        codes = torch.tensor([lessons.codes[letter] for letter in "".join(texts)], dtype=torch.long)
        return torch.from_numpy(np.stack(views)), codes, list(map(len, texts))

    def loss(self, batch: Batch) -> Tensor:
        lines, codes, lengths = batch
        logs = self.network.logits(lines).log_softmax(dim=2)
        steps, counts = torch.full((len(lengths),), len(logs)), torch.tensor(lengths)
        # A text that is too long for its image has no alignment, and teaches nothing.
        total = nn.functional.ctc_loss(logs, codes, steps, counts, reduction="sum", zero_infinity=True)
        return total / max(len(lengths), len(codes))

    def validate(self) -> float:
        lines, texts, truths = self._lessons.validation, [], []
        sheets = (-(-self._lessons.shape.width_of(line.size) // _STEP) * _STEP for line in lines)
        for width, alike in _grouped(sheets).items():
            for start in range(0, len(alike), size := self._batch_size(width)):
                batch = [lines[place] for place in alike[start : start + size]]
                texts += [text for text, _ in self.read([self._lessons.pictures[one.path] for one in batch])]
                truths += [one.text for one in batch]
        return pooled_error_rate(texts, truths)

    @torch.no_grad()
    def read(self, lines: Sequence[Image.Image]) -> list[tuple[str, float]]:
        shape = self._lessons.shape
        inks = [torch.from_numpy(shape.pixels(shape.scaled(line))).permute(2, 0, 1) for line in lines]
        batch = nn.utils.rnn.pad_sequence(inks).permute(1, 2, 3, 0)
        answers: Floats = self.network(on_device(batch, self.network)).cpu().numpy()
        return [
            (" ".join(text.split()), score)
            for text, score in (decode(one, self._lessons.alphabet) for one in answers)
        ]

    def part(self) -> Part:
        example = torch.zeros(1, 1, HEIGHT, 2 * _STEP)
        network = to_onnx(self.network, (example,), {"input": (3,)}, {"steps": (1,)})
        settings = Recognition(shape=self._lessons.shape, alphabet=self._lessons.alphabet)
        return recogniser_part(self._algorithm, network, settings, self._weights.credit)

    def _example(self, line: Line, rng: np.random.Generator) -> tuple[Image.Image, str]:
        typesetter = self._lessons.typesetter
        if rng.random() < self._rendered and typesetter.can_draw(line.text):
            return typesetter.like(line.text, rng)
        return self._lessons.pictures[line.path], line.text

    def _batch_size(self, width: int) -> int:
        return min(max(1, self._lessons.columns // width), _MOST_LINES)


def _stretch(lines: Sequence[Line]) -> float:
    """So that nine lines in ten have enough steps."""
    steps = [HEIGHT * line.size[0] / line.size[1] / STRIDE / len(line.text) for line in lines if line.text]
    return round(float(np.clip(_STEPS_A_LETTER / np.quantile(steps, 0.1), 1, _MOST_STRETCH)), 2)


def _sheet(width: int) -> int:
    """Few widths are used, since a CPU compiles its kernels for each: three or four to a doubling."""
    step = max(_STEP, 1 << max(0, (width - 1).bit_length() - 3))
    return -(-(width + _STEP // 4) // step) * step


def _grouped(widths: Iterable[int]) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, width in enumerate(widths):
        places[width].append(place)
    return places

"""A detector with its images, as the training loop takes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from noria_components.detection.pyramid import Finder, Truth
from noria_components.detection.scoring import class_precisions, mean_of
from noria_components.detection.truth import size_of, true_boxes
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.devices import on_device
from noria_components.neural.export import to_onnx
from noria_components.neural.learner import decayed, shuffled
from noria_components.neural.pictures import Pictures
from noria_components.neural.samples import Sample
from noria_components.runtime.detection.boxes import Boxes, Floats
from noria_components.runtime.detection.detector import Settings, Size, fitted, letterbox, padded, pick
from noria_components.training.measure import signed

_WEIGHT_DECAY = 0.05
_BACKBONE_RATE = 0.3  # Of the new layers'.


@dataclass(frozen=True)
class Material:
    """What all the trials of a search learn from and are judged by."""

    train: Sequence[Sample]
    validation: Sequence[Sample]
    classes: tuple[str, ...]
    pictures: Pictures
    metric: str = "map50"


@dataclass(frozen=True)
class BoxLearner:
    network: Finder
    material: Material
    settings: Settings
    augmentation: Augmentation
    lr: float
    batch: int
    pick: Callable[[Floats, Size, Settings], Boxes] = pick

    def parameter_groups(self) -> list[dict[str, Any]]:
        pyramid = self.network.pyramid
        parts = [*self.network.children(), *pyramid.children()]
        new = torch.nn.ModuleList(one for one in parts if one not in (pyramid, pyramid.backbone))
        old = decayed(pyramid.backbone, _BACKBONE_RATE * self.lr, _WEIGHT_DECAY)
        return [*decayed(new, self.lr, _WEIGHT_DECAY), *old]

    def plan(self, rng: np.random.Generator) -> list[list[int]]:
        return shuffled(len(self.material.train), self.batch, rng)

    def load(self, indexes: Sequence[int], rng: np.random.Generator) -> tuple[Tensor, list[Truth]]:
        views = [self._view(self.material.train[index], rng) for index in indexes]
        return torch.stack([pixels for pixels, _ in views]), [truth for _, truth in views]

    def loss(self, batch: tuple[Tensor, list[Truth]]) -> Tensor:
        return self.network.loss(*batch)

    def validate(self) -> float:
        samples, pictures, metric = self.material.validation, self.material.pictures, self.material.metric
        truths = [true_boxes(sample, self.material.classes) for sample in samples]
        found = [self.find(pictures[sample.path], size_of(sample)) for sample in samples]
        return signed(metric, mean_of(class_precisions(truths, found), metric))

    @torch.no_grad()
    def find(self, picture: Image.Image, size: Size) -> Boxes:
        """As the runtime does. `size` is the picture's before it was shrunk."""
        pixels = on_device(torch.from_numpy(letterbox(picture, self.settings.canvas)), self.network)
        return self.pick(self.network(pixels[None])[0].float().cpu().numpy(), size, self.settings)

    def exported(self) -> bytes:
        """Traced on a real image, so that no step meets an empty list of regions."""
        example = letterbox(self.material.pictures[self.material.train[0].path], self.settings.canvas)
        return to_onnx(self.network, (torch.from_numpy(example)[None],), {"input": ()}, {"candidates": ()})

    def _view(self, sample: Sample, rng: np.random.Generator) -> tuple[Tensor, Truth]:
        truth, size, canvas = true_boxes(sample, self.material.classes), size_of(sample), self.settings.canvas
        pixels, corners, kept = self.augmentation.with_boxes(
            self.material.pictures[sample.path], truth.corners / np.tile(size, 2), fitted(size, canvas), rng
        )
        boxes = {"boxes": torch.from_numpy(corners), "labels": torch.from_numpy(truth.labels[kept])}
        return torch.from_numpy(padded(pixels, canvas)), boxes

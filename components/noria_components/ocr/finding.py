"""Trains detectors to find the lines of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from optuna.trial import BaseTrial

from noria_components.detection.entrants import Design, Entrants
from noria_components.detection.learner import BoxLearner, Material
from noria_components.detection.scoring import balanced_threshold, hits
from noria_components.detection.sizing import MOST_GPU_SIDE, settings_for, wanted_side
from noria_components.detection.truth import UNNAMED, size_of, true_boxes
from noria_components.detection.yolo import Yolo
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.pictures import Pictures
from noria_components.neural.samples import Sample
from noria_components.neural.weights import Weights
from noria_components.ocr.ctpn import Ctpn
from noria_components.ocr.parts import Part, finder_part
from noria_components.ocr.truth import plain
from noria_components.runtime.detection.boxes import Boxes, overlaps
from noria_components.runtime.detection.detector import pick
from noria_components.runtime.manifest import Pretrained
from noria_components.runtime.ocr.finders import join_strips
from noria_components.runtime.ocr.predictor import Finding

BACKBONE = "resnet18.a1_in1k"
DESIGNS: dict[str, Design] = {"yolo": Yolo, "ctpn": Ctpn}

_STRONGEST = Augmentation(zoom=0.8, stretch=0.3, shift=0.2, colour=0.5)
_SAME_LINE = 0.3  # Lines hardly overlap, while two guesses at a long one may differ much.


@dataclass(frozen=True, kw_only=True)
class PageLearner(BoxLearner):
    algorithm: str
    credit: tuple[Pretrained, ...]

    def validate(self) -> float:
        """The characters that its boxes would cost a perfect recogniser, as a share of all."""
        truths, found, _ = self.found()
        errors = letters = 0.0
        for sample, truth, boxes in zip(self.material.validation, truths, found, strict=True):
            lengths = np.array([len(plain(mark.text)) for mark in sample.marks])
            strays = boxes.corners[~hits(truth, boxes)]
            errors += lengths @ (1 - overlaps(truth.corners, boxes.corners).max(axis=1, initial=0))
            errors += ((strays[:, 2] - strays[:, 0]) / (strays[:, 3] - strays[:, 1]).clip(1)).sum()
            letters += lengths.sum()
        return float(errors / max(1, letters))

    def part(self) -> Part:
        settings = self.settings.model_copy(update={"threshold": self.found()[2]})
        finding = Finding(gives="strips" if self.pick is join_strips else "boxes", settings=settings)
        return finder_part(self.algorithm, self.exported(), finding, self.credit)

    def found(self) -> tuple[list[Boxes], list[Boxes], float]:
        """On the validation pages: the true boxes, those found above the best threshold, and that."""
        samples, pictures = self.material.validation, self.material.pictures
        truths = [true_boxes(sample, self.material.classes) for sample in samples]
        found = [self.find(pictures[sample.path], size_of(sample)) for sample in samples]
        threshold = balanced_threshold(truths, found)
        return truths, [boxes[boxes.scores >= threshold] for boxes in found], threshold


@dataclass(frozen=True)
class PageEntrants(Entrants):
    @classmethod
    def of(
        cls, train: Sequence[Sample], validation: Sequence[Sample], weights: Weights, on_gpu: bool
    ) -> "PageEntrants":
        train, validation = list(map(_unnamed, train)), list(map(_unnamed, validation))
        side = wanted_side(train, MOST_GPU_SIDE)
        pictures = Pictures(min(settings_for(train, side).canvas))
        return cls(Material(train, validation, (UNNAMED,), pictures), weights, side, on_gpu, _STRONGEST)

    def learner(self, design: Design, trial: BaseTrial) -> PageLearner:
        usual = super().learner(design, trial)
        settings = usual.settings.model_copy(update={"overlap": _SAME_LINE})
        changed: dict[str, Any] = {"settings": settings, "pick": join_strips if design is Ctpn else pick}
        algorithm = next(name for name, one in DESIGNS.items() if one is design)
        return PageLearner(**vars(usual) | changed, algorithm=algorithm, credit=self.weights.credit)


def _unnamed(page: Sample) -> Sample:
    """With its written boxes alone, which are all of one class."""
    marks = [mark for mark in page.marks if mark.points and plain(mark.text)]
    return replace(page, marks=tuple(mark.model_copy(update={"label": None}) for mark in marks))

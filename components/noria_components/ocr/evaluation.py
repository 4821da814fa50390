"""Scores a reader by its character error rate: the edits that its texts need, for each true character."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from noria_components.detection.truth import size_of
from noria_components.gating.sheets import Sheet
from noria_components.neural.samples import Sample
from noria_components.ocr.truth import is_page, true_text, written
from noria_components.runtime import Model
from noria_components.runtime.answers import Answer
from noria_components.runtime.ocr.predictor import LABEL
from noria_components.training.media_records import MOST_SHOWN, Shown, ShownBox
from noria_components.training.records import Diagnostics, Scores, TrainingSpec
from noria_core.errors import Refusal

METRIC = "cer"


def pooled_error_rate(texts: Sequence[str], truths: Sequence[str]) -> float:
    return sum(map(Levenshtein.distance, texts, truths)) / max(1, sum(map(len, truths)))


@dataclass(frozen=True)
class Readings:
    samples: Sequence[Sample]
    answers: Sequence[Answer]

    def errors(self) -> list[int]:
        pairs = zip(self.answers, self.samples, strict=True)
        return [Levenshtein.distance(answer["text"], true_text(sample)) for answer, sample in pairs]

    def scores(self) -> Scores:
        texts, truths = [answer["text"] for answer in self.answers], list(map(true_text, self.samples))
        values = {
            METRIC: pooled_error_rate(texts, truths),
            "folded_cer": pooled_error_rate(list(map(str.casefold, texts)), list(map(str.casefold, truths))),
            "exact": sum(map(str.__eq__, texts, truths)) / max(1, len(truths)),
        }
        return Scores(metric=METRIC, values=values, rows=len(truths))

    def sheet(self) -> Sheet:
        errors, lengths = np.array(self.errors()), np.array([len(true_text(one)) for one in self.samples])
        return Sheet(
            self.scores(),
            np.arange(len(errors)),
            lambda kept: float(errors[kept].sum() / max(1, lengths[kept].sum())),
        )

    def diagnostics(self) -> Diagnostics:
        errors = self.errors()
        worst = heapq.nlargest(MOST_SHOWN, range(len(errors)), key=errors.__getitem__)
        shown = tuple(_shown(self.samples[at], self.answers[at]) for at in worst if errors[at])
        return Diagnostics(importance={}, mistakes=shown)


def read_all(model: Model, samples: Sequence[Sample], tick: Callable[[], None] = lambda: None) -> Readings:
    answers = []
    for sample in samples:
        tick()
        answers += model.predict([{model.manifest.inputs[0].name: sample.path}])
    return Readings(samples, answers)


def evaluate(model: Model, samples: Sequence[Sample], spec: TrainingSpec) -> Sheet:
    if "text" not in model.manifest.fields:
        raise Refusal(
            f"A model for {model.manifest.kind} reads no text, so it cannot be scored for {spec.kind}."
        )
    if any(map(is_page, samples)) and "boxes" not in model.manifest.fields:
        raise Refusal("A model that reads single lines cannot be scored on pages.")
    return read_all(model, samples).sheet()


def unseeing(train: Sequence[Sample], test: Sequence[Sample]) -> Scores:
    """The better of two readers that never look: one gives nothing, and one the commonest text."""
    texts = ["", *(text for text, _ in Counter(map(true_text, train)).most_common(1))]
    return min(
        (Readings(test, [{"text": text}] * len(test)).scores() for text in texts), key=lambda one: one.loss
    )


def _shown(sample: Sample, answer: Answer) -> Shown:
    size = size_of(sample)

    def box(xyxy: Sequence[float], score: float | None = None) -> ShownBox:
        return ShownBox(label=LABEL, corners=tuple(np.divide(xyxy, size * 2).tolist()), score=score)

    return Shown(
        item=sample.item,
        file=sample.name,
        truth=true_text(sample),
        answer=answer["text"],
        confidence=answer.get("score"),
        true_boxes=tuple(box(region.xyxy(size)) for region, _ in written(sample)),
        boxes=tuple(box(one["xyxy"], one["score"]) for one in answer.get("boxes", ())),
    )

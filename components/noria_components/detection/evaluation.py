"""Scores exactly the boxes that a model's callers get, and picks the images that a person should see."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from noria_components.detection.scoring import class_precisions, hits, mean_of
from noria_components.detection.truth import classes_of, label_of, size_of, true_boxes
from noria_components.gating.sheets import Mask, Sheet
from noria_components.kinds.objects import DETECTION
from noria_components.neural.samples import Sample
from noria_components.runtime import Model
from noria_components.runtime.detection.boxes import Boxes
from noria_components.training.media_records import MOST_SHOWN, ClassScore, Shown, ShownBox
from noria_components.training.records import Diagnostics, Scores, TrainingSpec
from noria_core.errors import Refusal

Answered = Sequence[dict[str, Any]]  # The `boxes` of one answer.


class Comparison:
    """A true class that the model does not know is one that it always misses."""

    def __init__(self, samples: Sequence[Sample], answers: Sequence[Answered]) -> None:
        answered = {box["label"] for answer in answers for box in answer}
        self._samples, self._classes = samples, sorted(answered.union(classes_of(samples)))
        self._truths = [true_boxes(sample, self._classes) for sample in samples]
        self._found = [self._read(answer) for answer in answers]
        self._hits = list(map(hits, self._truths, self._found))
        self._precisions = class_precisions(self._truths, self._found)
        if not self._precisions:
            raise Refusal("No test image has a box, so no model can be scored. Label more images.")
        self._counts = np.bincount(np.concatenate([truth.labels for truth in self._truths]))

    def scores(self, metric: str) -> Scores:
        right = sum(int(hit.sum()) for hit in self._hits)
        values = {name: mean_of(self._precisions, name) for name in DETECTION.metrics}
        values["precision"] = right / max(1, sum(map(len, self._found)))
        values["recall"] = right / sum(map(len, self._truths))
        return Scores(metric=metric, values=values, rows=len(self._samples))

    def sheet(self, metric: str) -> Sheet:
        def value(kept: Mask) -> float:
            found = class_precisions(list(compress(self._truths, kept)), list(compress(self._found, kept)))
            return mean_of(found, metric) if found else np.nan

        classes = {
            self._classes[label]: (int(self._counts[label]), one[metric])
            for label, one in self._precisions.items()
        }
        return Sheet(self.scores(metric), np.arange(len(self._samples)), value, classes=classes)

    def diagnostics(self, sure: float = 0.0) -> Diagnostics:
        """Images are ranked and shown with the boxes from `sure` up, which doubtful ones would bury."""
        kept = [found[found.scores >= sure] for found in self._found]
        # The objects that were missed, and the boxes that are false.
        faults = [
            len(truth) + len(found) - 2 * hit[: len(found)].sum()
            for truth, found, hit in zip(self._truths, kept, self._hits, strict=True)
        ]
        worst = np.argsort(np.negative(faults), kind="stable")[:MOST_SHOWN]
        return Diagnostics(
            importance={},
            mistakes=tuple(self._shown(place, kept[place]) for place in worst if faults[place] > 0),
            class_scores=tuple(
                ClassScore(
                    label=self._classes[label], boxes=self._counts[label], ap50=one["map50"], ap=one["map"]
                )
                for label, one in self._precisions.items()
            ),
        )

    def _read(self, answer: Answered) -> Boxes:
        return Boxes(
            np.array([box["xyxy"] for box in answer], dtype=np.float32).reshape(-1, 4),
            np.array([self._classes.index(box["label"]) for box in answer], dtype=np.int64),
            np.array([box["score"] for box in answer], dtype=np.float32),
        )

    def _shown(self, place: int, found: Boxes) -> Shown:
        sample = self._samples[place]

        def drawn(boxes: Boxes, scores: Iterable[float | None]) -> tuple[ShownBox, ...]:
            corners = (boxes.corners / np.tile(size_of(sample), 2)).round(4).tolist()
            return tuple(
                ShownBox(label=self._classes[label], corners=box, score=score)
                for label, box, score in zip(boxes.labels, corners, scores, strict=True)
            )

        return Shown(
            item=sample.item,
            file=sample.name,
            true_boxes=drawn(self._truths[place], [None] * len(sample.marks)),
            boxes=drawn(found, found.scores.tolist()),
        )


def compare(model: Model, samples: Iterable[Sample], tick: Callable[[], None] = lambda: None) -> Comparison:
    seen, answers = list(samples), []
    for sample in seen:
        tick()
        answers.append(model.predict([{"file": sample.path}])[0]["boxes"])
    return Comparison(seen, answers)


def evaluate(model: Model, samples: Sequence[Sample], spec: TrainingSpec) -> Sheet:
    if model.manifest.fields != ("boxes",):
        raise Refusal(f"A model for {model.manifest.kind} finds no objects, so it cannot be scored on boxes.")
    return compare(model, samples).sheet(spec.options.metric or DETECTION.metrics[0])


def usual_places(known: Sequence[Sample], tested: Sequence[Sample]) -> Comparison:
    """The baseline looks at no image. It answers each class's median box."""
    marks = [mark for sample in known for mark in sample.marks]
    usual = {
        name: np.median([mark.points for mark in marks if label_of(mark) == name], axis=0)
        for name in classes_of(known)
    }
    answers = [
        [{"label": name, "score": 1, "xyxy": box * np.tile(size_of(one), 2)} for name, box in usual.items()]
        for one in tested
    ]
    return Comparison(tested, answers)

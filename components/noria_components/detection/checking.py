"""What is odd about a set's boxes. Empty ones and those outside their image were dropped when it was read."""

from collections.abc import Iterator, Sequence

import numpy as np

from noria_components.detection.sizing import MOST_CPU_SIDE, shorter_sides
from noria_components.detection.truth import classes_of, true_boxes
from noria_components.neural.samples import Sample
from noria_components.runtime.detection.boxes import Boxes, overlaps
from noria_components.tables.schema import Problem
from noria_components.tables.wording import listed, note, warning
from noria_components.training.options import Options

_FEW_BOXES = 100
_LEAST_PIXELS = 4
_SAME = 0.95


def check(samples: Sequence[Sample], options: Options) -> list[Problem]:
    return [*_of_counts(samples), *_of_places(samples)]


def _of_counts(samples: Sequence[Sample]) -> Iterator[Problem]:
    if (count := sum(len(sample.marks) for sample in samples if not sample.is_test)) < _FEW_BOXES:
        yield warning(f"There are few boxes to learn from: {count}. A detector needs some hundreds.", "label")
    if untested := sorted({*classes_of(samples)} - {*classes_of(one for one in samples if one.is_test)}):
        yield warning(f"Classes that no test image has, so mAP leaves them out: {listed(untested)}.", "label")
    if empty := sum(not sample.marks for sample in samples):
        yield note(f"Images labelled as holding nothing, which teach what is no object: {empty:,}.")


def _of_places(samples: Sequence[Sample]) -> Iterator[Problem]:
    classes = classes_of(samples)
    if twice := [one.name for one in samples if _repeats(true_boxes(one, classes))]:
        yield warning(
            f"Images with the same box twice: {listed(twice)}. A model answers it once, and the other counts "
            "as missed. Delete it."
        )
    if tiny := [one.name for one in samples if (MOST_CPU_SIDE * shorter_sides(one) < _LEAST_PIXELS).any()]:
        yield warning(
            f"Images with boxes too small to find, under 1/{MOST_CPU_SIDE // _LEAST_PIXELS} of their side: "
            f"{listed(tiny)}. Delete stray boxes, or cut the images into tiles."
        )


def _repeats(boxes: Boxes) -> bool:
    alike = (overlaps(boxes.corners, boxes.corners) > _SAME) & (boxes.labels[:, None] == boxes.labels)
    return bool(np.triu(alike, 1).any())

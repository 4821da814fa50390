"""The boxes that people drew, as arrays. This module imports no torch."""

from collections.abc import Iterable, Sequence

import numpy as np

from noria_components.labels.answers import Mark
from noria_components.neural.samples import Sample
from noria_components.runtime.detection.boxes import Boxes
from noria_components.runtime.detection.detector import Size

# What a mark without a label is, such as a line of text.
UNNAMED = "text"


def label_of(mark: Mark) -> str:
    return mark.label or UNNAMED


def classes_of(samples: Iterable[Sample]) -> tuple[str, ...]:
    return tuple(sorted({label_of(mark) for sample in samples for mark in sample.marks}))


def size_of(sample: Sample) -> Size:
    assert sample.size, "every image has one"
    return sample.size


def true_boxes(sample: Sample, classes: Sequence[str]) -> Boxes:
    """In the image's pixels. A polygon counts as the upright box around it."""
    places = [np.reshape(mark.points, (-1, 2)) for mark in sample.marks]
    corners = np.reshape([(one.min(axis=0), one.max(axis=0)) for one in places], (-1, 2, 2)) * size_of(sample)
    labels = np.array([classes.index(label_of(mark)) for mark in sample.marks], dtype=np.int64)
    return Boxes(corners.reshape(-1, 4).astype(np.float32), labels, np.ones(len(labels), dtype=np.float32))

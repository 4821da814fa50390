"""How large a detector sees the images, and how many boxes it may answer. This module imports no torch."""

import math
from collections.abc import Sequence

import numpy as np

from noria_components.detection.truth import classes_of, label_of, size_of, true_boxes
from noria_components.neural.samples import Sample
from noria_components.runtime.detection.boxes import Floats
from noria_components.runtime.detection.detector import Settings, Size

STEP = 32  # The coarsest stride.
LEAST_SIDE, MOST_CPU_SIDE, MOST_GPU_SIDE = 96, 800, 1024
_USUAL_SIDE = 320
_SMALL_BOX = 20  # The pixels that the shorter side of a class's small boxes should have.
_USUAL_MOST = 100


def shorter_sides(sample: Sample) -> Floats:
    """Of its boxes, as shares of the image's longer side."""
    corners = true_boxes(sample, classes_of([sample])).corners
    return np.asarray((corners[:, 2:] - corners[:, :2]).min(axis=1) / max(size_of(sample)))


def wanted_side(samples: Sequence[Sample], most: int) -> int:
    """The canvas's longer side at which every class is large enough. Images are not enlarged for it."""
    labels = np.array([label_of(mark) for sample in samples for mark in sample.marks])
    shares = np.concatenate([shorter_sides(sample) for sample in samples])
    smallest = min(float(np.quantile(shares[labels == label], 0.25)) for label in np.unique(labels))
    needed = max(_USUAL_SIDE, _SMALL_BOX / max(smallest, 1e-6))
    stored = float(np.median([max(size_of(sample)) for sample in samples]))
    return max(LEAST_SIDE, _in_steps(min(needed, stored, most)))


def settings_for(samples: Sequence[Sample], side: int) -> Settings:
    crowd = max(len(sample.marks) for sample in samples)
    return Settings(canvas=_canvas(samples, side), most=max(_USUAL_MOST, 2 * crowd))


def _canvas(samples: Sequence[Sample], side: int) -> Size:
    """Nine in ten images fill it along their longer side. Upright and lying ones make it a square."""
    shapes = np.array([size_of(sample) for sample in samples])
    width, height = side * np.quantile(shapes / shapes.max(axis=1, keepdims=True), 0.9, axis=0)
    return max(2 * STEP, _in_steps(width)), max(2 * STEP, _in_steps(height))


def _in_steps(length: float) -> int:
    return STEP * math.ceil(round(length) / STEP)

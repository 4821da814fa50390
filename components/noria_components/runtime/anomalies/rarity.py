"""From what detectors measure to one score: 2 is as rare as one normal row in 100, and 3 as one in 1,000."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from noria_components.runtime.manifest import Matrix
from noria_core.records import Record

# The quantiles of normal rows that fix a detector's scale. Higher ones would move with the anomalies.
ANCHORS = (0.8, 0.98)
SILENT = -9.0
_LOG_10 = math.log(10)


class Detector(Record):
    algorithm: str
    weight: float = Field(gt=0)
    low: float = Field(description="Its measure at the lower of the two anchors.")
    span: float = Field(gt=0, description="From there to the upper one, which is ten times as rare.")

    def rarity(self, measures: Matrix) -> Matrix:
        """Measures are logarithms, so this takes their tail for a power law. NaN is having no opinion."""
        return np.fmax((measures - self.low) / self.span - math.log10(1 - ANCHORS[0]), SILENT)


def blend(rarities: Sequence[Matrix], weights: Sequence[float]) -> Matrix:
    """The weighted harmonic mean of the chances: one detector that is sure suffices."""
    terms = np.stack([one * _LOG_10 + math.log(w) for one, w in zip(rarities, weights, strict=True)])
    blended: Matrix = np.logaddexp.reduce(terms, axis=0) / _LOG_10
    return blended


class Curve(Record):
    """The score that each blended rarity had among normal rows. Above the last, the two rise alike."""

    blends: tuple[float, ...] = Field(min_length=1)
    scores: tuple[float, ...] = Field(min_length=1)

    def __call__(self, blended: Matrix) -> Matrix:
        scores: Matrix = np.interp(blended, self.blends, self.scores) + (blended - self.blends[-1]).clip(0)
        return scores.round(4)

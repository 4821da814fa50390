"""Validation rows for a table's model that has learned from all but the test rows.

On rows that it remembers it beats any student by far more than on new ones. So these are varied until it
does not know them, and their truth is drawn from its own calibrated answers. That errs in its favour.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from noria_components.optimising.data import Material, Places
from noria_components.optimising.exams import Exam
from noria_components.runtime import Manifest, Model
from noria_components.runtime.answers import Answer
from noria_components.runtime.manifest import EXPLAINED_KINDS
from noria_components.training.evaluation import rows_of

_ROWS, _DRAWS = 2000, 8
_NEIGHBOURS, _COLUMNS = 8, 100


def is_remembered(material: Material) -> bool:
    manifest = material.manifest
    can_draw = manifest.kind in EXPLAINED_KINDS and bool(manifest.classes or manifest.interval)
    is_learned = material.data.items["learned"].iloc[material.validation].mean() > 0.5
    return can_draw and material.truth is not None and bool(is_learned)


def varied_exam(material: Material, source: Model, most: int) -> Exam:
    """Each is a validation row with about half of its cells taken from a neighbour."""
    random, places = np.random.default_rng(material.spec.seed), material.validation[:_ROWS]
    frame, own = material.inputs.iloc[places], np.resize(np.arange(len(places)), min(most, _ROWS))
    near = _neighbours(frame)
    other = near[own, random.integers(near.shape[1], size=len(own))]
    ours, theirs = (frame.iloc[one].reset_index(drop=True) for one in (own, other))
    rows = rows_of(ours.mask(random.random(ours.shape) < 0.5, theirs))
    drawn = _drawn(material.manifest, source.predict(rows) * _DRAWS, random)
    return Exam(material.manifest, rows, material, places[own].tolist(), True, drawn)


def _neighbours(frame: pd.DataFrame) -> Places:
    """Numbers go by rank, so that no unit and no outlier decides."""
    distances = np.diag(np.full(len(frame), np.inf, np.float32))
    for _, cells in frame.iloc[:, :_COLUMNS].items():
        if cells.dtype.kind in "fM":
            ranks = cells.rank(pct=True, na_option="top").to_numpy(np.float32)
            distances += np.abs(ranks[:, None] - ranks)
        else:
            codes = cells.factorize()[0]
            distances += np.float32(0.5) * (codes[:, None] != codes)
    return distances.argsort(axis=1)[:, :_NEIGHBOURS]


def _drawn(manifest: Manifest, answers: Sequence[Answer], random: np.random.Generator) -> pd.Series:
    if manifest.interval:
        value, lower, upper = np.array([[one["value"], one["lower"], one["upper"]] for one in answers]).T
        deviation = (upper - lower) / 2 / NormalDist().inv_cdf((1 + manifest.interval.coverage) / 2)
        return pd.Series(random.normal(value, deviation))
    totals = np.array([list(one["probabilities"].values()) for one in answers]).cumsum(axis=1)
    chosen = (totals[:, :-1] < random.random((len(answers), 1))).sum(axis=1)
    return pd.Series(np.array(manifest.classes, dtype=object)[chosen])

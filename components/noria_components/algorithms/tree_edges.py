"""Made-up rows on which two copies of the same trees would most readily disagree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from noria_components.algorithms.protocol import LARGEST_SINGLE
from noria_components.algorithms.tree_text import CATEGORICAL, Fields
from noria_components.runtime.manifest import CategoryStep, Manifest, Matrix, Row

_CODES = 64


def thresholds_of(trees: Sequence[Fields], features: int) -> list[Matrix]:
    """For each feature. A categorical split stands for one of the first codes."""
    if not trees:
        return [np.zeros(0)] * features
    read, decisions, thresholds = (
        np.concatenate([tree[name] for tree in trees])
        for name in ("split_feature", "decision_type", "threshold")
    )
    thresholds = np.where(decisions & CATEGORICAL, np.arange(len(read)) % _CODES, thresholds)
    return [thresholds[(read == feature) & (abs(thresholds) < LARGEST_SINGLE)] for feature in range(features)]


def edge_rows(manifest: Manifest, trees: Sequence[Fields], count: int) -> list[Row]:
    """For a model with one feature a column. Numbers are on or beside thresholds, 0 or missing."""
    random, columns = np.random.default_rng(0), {}
    for step, cuts in zip(
        manifest.preprocessing, thresholds_of(trees, len(manifest.preprocessing)), strict=True
    ):
        cells: list[Any] = list(step.levels) if isinstance(step, CategoryStep) else _beside(cuts)
        cells += [None, "unseen" if isinstance(step, CategoryStep) else 0.0] * (1 + len(cells) // 16)
        columns[step.column] = [cells[at] for at in random.integers(len(cells), size=count)]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _beside(cuts: Matrix) -> list[float]:
    values = (
        np.concatenate((cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)))
        if len(cuts)
        else [1.0]
    )
    return list(map(float, values))

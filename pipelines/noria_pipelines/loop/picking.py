"""Which logged inputs to have labelled: those that the live model doubted most, unlike each other."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.logistic import Floats
from noria_components.labels.selection.features import features_of
from noria_components.labels.selection.picking import coordinates, draw_test_items, pick
from noria_components.labels.selection.records import SelectionSpec
from noria_components.tables.schema import CLASSIFICATION
from noria_core.gateway.log.records import Logged
from noria_pipelines.datasets.content import Content

_COMPARED_ROWS = 20_000


def useful_rows(content: Content, target: str, pool: Sequence[Logged], count: int) -> list[Logged]:
    """`content` ends with the rows of `pool`. Without probabilities, those far from any label are picked."""
    first = len(content.items) - len(pool)
    labelled = np.flatnonzero(content.table.frame[target].notna())
    known = np.random.default_rng(0).permutation(labelled)[:_COMPARED_ROWS]
    rows = np.concatenate((np.arange(first, len(content.items)), known))
    table = replace(content.table, frame=content.table.frame.iloc[rows])
    items = content.items.iloc[rows].assign(candidate=rows >= first)
    inputs = tuple(name for name in pool[-1].inputs if name in table.frame)
    spec = SelectionSpec(kind=CLASSIFICATION, target=target, inputs=inputs)
    places = coordinates(features_of(table, items, spec, Path())[1])
    drawn, rest, random = draw_test_items(items, count, seed=0)
    chances = _probabilities([pool[at] for at in rest])
    labels = table.frame[target].iloc[len(pool) :].factorize()[0]
    picked = pick(places[rest], chances, places[len(pool) :], labels, count - len(drawn), random)
    return [pool[at] for at in sorted((*drawn, *rest[picked]))]


def useful_files(content: Content, target: str, pool: Sequence[Logged], count: int) -> list[Logged]:
    """Embedding would need a slot, so files count as alike when their answers are."""
    chances, random = _probabilities(pool), np.random.default_rng(0)
    places = random.random((len(pool), 1)) if chances is None else chances
    labels = content.table.frame[target].dropna().factorize()[0]
    return [pool[at] for at in sorted(pick(places, chances, places[:0], labels, count, random))]


def _probabilities(rows: Sequence[Logged]) -> Floats | None:
    chances = pd.DataFrame([row.answer.get("probabilities", {}) for row in rows]).fillna(0)
    return chances.to_numpy(np.float32) if chances.shape[1] > 1 else None

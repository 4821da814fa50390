"""Learns each column's preprocessing step, and computes the training features with the runtime's encoders."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from noria_components.runtime.arrays import save_array
from noria_components.runtime.features import make_encoder
from noria_components.runtime.manifest import CategoryStep, DateStep, Matrix, NumberStep, Step, TextStep
from noria_components.runtime.values import read_text
from noria_components.tables.schema import Column, ColumnType
from noria_components.training.column_scores import level_scores, text_scores
from noria_components.training.examples import Examples

_MOST_CODES = 64
_SCORED_FROM = 48
# One cell through its encoder, in microseconds.
_CELL_US, _DATE_US, _TEXT_US, _CHARACTER_US = 0.4, 4.0, 10.0, 0.16


@dataclass(frozen=True)
class Prepared:
    """One column's step, with its features for the training rows."""

    step: Step
    features: Matrix
    cost_us: float = _CELL_US
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def codes(self) -> tuple[int, ...]:
        first = self.step.coded + 1 if isinstance(self.step, CategoryStep) else 0
        return (first, *[0] * (self.features.shape[1] - 1))


def prepare(
    examples: Examples, inputs: Sequence[Column], na: frozenset[str], text_s: float
) -> list[Prepared]:
    """`text_s` is the time that the text columns may take together."""
    texts = sum(column.type is ColumnType.TEXT for column in inputs)
    prepared = []
    for number, column in enumerate(inputs):
        cells, file = examples.train[column.name], f"column-{number}.npy"
        if column.type is ColumnType.NUMBER:
            step: Step = NumberStep(column=column.name)
            prepared.append(Prepared(step, _numbers(cells, step, na)))
        elif column.type is ColumnType.DATETIME:
            step = DateStep(column=column.name)
            prepared.append(Prepared(step, _encode(cells, step, {}, na), _DATE_US))
        elif column.type is ColumnType.TEXT:
            prepared.append(_text(cells, file, examples, na, text_s / texts))
        else:
            prepared.append(_category(cells, file, examples, na))
    return prepared


def _encode(cells: pd.Series, step: Step, files: dict[str, bytes], na: frozenset[str]) -> Matrix:
    encode = make_encoder(step, files, na)
    indexes, distinct = cells.factorize()
    # A missing cell has the index -1.
    encoded = np.array([encode(cell) for cell in (*distinct.tolist(), None)], dtype=np.float64)
    return np.take(encoded, indexes, axis=0)


def _numbers(cells: pd.Series, step: Step, na: frozenset[str]) -> Matrix:
    finite = cells.where(np.isfinite(cells)) if np.isinf(cells).any() else cells
    # The encoder leaves a float as it is, unless a token such as -999 marks it as missing.
    if any(token.lstrip("-")[:1].isdecimal() for token in na):
        return _encode(finite, step, {}, na)
    return finite.to_numpy(dtype=np.float64)[:, None]


def _category(cells: pd.Series, file: str, examples: Examples, na: frozenset[str]) -> Prepared:
    counts = cells.value_counts()
    levels, coded = tuple(counts.index), len(counts)
    if coded < _SCORED_FROM:
        step = CategoryStep(column=str(cells.name), levels=levels, coded=coded)
        return Prepared(step, _encode(cells, step, {}, na))
    coded = min(_MOST_CODES, int((counts >= 10).sum()))
    step = CategoryStep(column=str(cells.name), levels=levels, coded=coded, scores=file)
    table, unbiased = level_scores(counts.index.get_indexer(pd.Index(cells)) + 1, examples)
    files = {file: save_array(table)}
    return Prepared(step, np.hstack((_encode(cells, step, files, na)[:, :1], unbiased)), files=files)


def _text(cells: pd.Series, file: str, examples: Examples, na: frozenset[str], seconds: float) -> Prepared:
    texts = [read_text(cell, na) or "" for cell in cells.tolist()]
    table, unbiased = text_scores(texts, examples, seconds)
    lengths = np.array([len(text) for text in texts], dtype=np.float64)
    return Prepared(
        TextStep(column=str(cells.name), scores=file),
        np.column_stack((lengths, unbiased)),
        _TEXT_US + _CHARACTER_US * lengths.mean(),
        {file: save_array(table)},
    )

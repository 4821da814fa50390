"""Each item as numbers: its embedding, or for a table's row something cheap."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.algorithms.logistic import Floats
from noria_components.embeddings.media import frozen_vectors
from noria_components.embeddings.store import encoder_files
from noria_components.embeddings.vectors import embed
from noria_components.intake.samples import is_usable
from noria_components.kinds.embedded import embedded_kind
from noria_components.kinds.media import media_kind
from noria_components.labels.answers import Shape
from noria_components.labels.media_table import HEIGHT, MD5, WIDTH
from noria_components.labels.selection.records import SelectionSpec
from noria_components.runtime.features import text_buckets
from noria_components.tables.schema import CLASSIFICATION, ColumnType, Goal
from noria_components.tables.table import Table
from noria_components.tables.wording import require_columns
from noria_core.errors import Refusal

_RAMPS = 4
_MOST_LEVELS = 30
_BUCKETS = 256
_MOST_FEATURES = 1024


def features_of(
    table: Table, items: pd.DataFrame, spec: SelectionSpec, media: Path
) -> tuple[NDArray[np.bool_], Floats]:
    """Which rows the kind can read, and a row of features for each of those."""
    require_columns(
        table.name, list(table.frame.columns), [spec.target, *spec.inputs], "Name one that it has."
    )
    cache = Path(spec.cache)
    if spec.kind == CLASSIFICATION:
        return np.ones(len(table.frame), dtype=bool), _table_features(table, spec)
    if (of_files := media_kind(spec.kind)) and Shape.CLASS in of_files.shapes:
        files = table.frame[usable := is_usable(table, items, of_files).to_numpy()]
        sizes = [None if pd.isna(w) else (int(w), int(h)) for w, h in files[[WIDTH, HEIGHT]].to_numpy()]
        return usable, frozen_vectors(of_files.reads, [media / one for one in files[MD5]], sizes, cache)
    if (kind := embedded_kind(spec.kind)) is None:
        raise Refusal(f"Picking items and auditing labels need classes, which {spec.kind} does not have.")
    others = tuple(name for name in table.frame if spec.inputs and name not in spec.inputs)
    subject = kind.find_subject(table, Goal(target=spec.target, drop=others))
    if subject.column is None:
        raise Refusal(subject.problems[0].message)
    texts = table.frame[subject.column].fillna("").tolist()
    encoder = kind.choose_encoder(table.frame, subject.column)
    vectors = embed(texts, encoder.step(subject.column), encoder_files(encoder), cache)
    return np.ones(len(texts), dtype=bool), vectors


def _table_features(table: Table, spec: SelectionSpec) -> Floats:
    inputs = [column for column in table.columns if column.name in spec.inputs and column.name != spec.target]
    if not inputs or table.frame.empty:
        raise Refusal(f'{table.name} has nothing to predict "{spec.target}" from.')
    readers = {ColumnType.NUMBER: _ramps, ColumnType.DATETIME: _ramps, ColumnType.TEXT: _words}
    features = np.hstack(
        [readers.get(one.type, _levels)(table.frame[one.name]) for one in inputs], dtype=np.float32
    )
    if features.shape[1] <= _MOST_FEATURES:
        return features
    # A random projection keeps distances, and bounds the time of a fit.
    return features @ np.random.default_rng(0).standard_normal(
        (features.shape[1], _MOST_FEATURES), np.float32
    )


def _ramps(cells: pd.Series) -> Floats:
    """The rank, and a ramp over each quarter of it, so that a linear head can bend."""
    rank = cells.rank(pct=True).fillna(0.5).to_numpy(dtype=np.float32)[:, None]
    ramps = (rank * _RAMPS - np.arange(_RAMPS)).clip(0, 1)
    return np.column_stack((2 * rank, ramps / 2, cells.isna().to_numpy())).astype(np.float32)


def _levels(cells: pd.Series) -> Floats:
    common = cells.value_counts().index[:_MOST_LEVELS]
    flags: Floats = (common.get_indexer(pd.Index(cells))[:, None] == np.arange(len(common))).astype(
        np.float32
    )
    return flags


def _words(cells: pd.Series) -> Floats:
    counts = np.zeros((len(cells), _BUCKETS), dtype=np.float32)
    for row, text in enumerate(cells.fillna("").tolist()):
        if buckets := text_buckets(text, _BUCKETS):
            counts[row, buckets] = len(buckets) ** -0.5
    return counts

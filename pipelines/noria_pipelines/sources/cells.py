"""A file's rows as tables of text, a stretch at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.reading import opened_sources, typed_table
from noria_components.tables.schema import Column, ColumnType, ReadOptions
from noria_components.tables.sources import partition_of
from noria_components.tables.stretches import Survey
from noria_components.tables.wording import spell

_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?|\d+"


def tables_in(file: Path, name: str, options: ReadOptions, most_bytes: int) -> Iterator[pa.Table]:
    """Cells stay as typed, but for numbers and dates in a notation that only their own file explains."""
    with opened_sources(file, most_bytes) as (_, found):
        sources = [replace(one, partition=partition_of(Path(name)) | one.partition) for one in found]
        survey = Survey.of(name, sources, options, lambda rows: None)
        local = _in_local_notation(survey.sample(), options)
        strict = options.model_copy(update={"types": {one.name: one.type for one in local}})
        for text, own in survey.stretches(sources):
            cells = {one.name: one.spread(one.values) for one in text.columns}
            if local:
                others = [Column(name=one, type=ColumnType.ID) for one in cells if one not in strict.types]
                typed = typed_table(text, strict, known=[*local, *others]).frame
                cells |= {one.name: _plain(typed[one.name], one) for one in local}
            yield pa.table({key: pa.array(one.iloc[own], pa.string()) for key, one in cells.items()})


def _in_local_notation(sample: TextTable, options: ReadOptions) -> list[Column]:
    table = typed_table(sample, options)
    return [
        column
        for column, text in zip(table.columns, sample.columns, strict=True)
        if not _is_plain(column, text, table.frame[column.name])
    ]


def _is_plain(column: Column, text: TextColumn, values: pd.Series) -> bool:
    if column.type is ColumnType.DATETIME:
        return bool(text.values.str.fullmatch(_ISO).all())
    if column.type is not ColumnType.NUMBER:
        return True
    plain = text.spread(pd.to_numeric(text.values, errors="coerce").astype(float))
    # Two parsers may differ in the last digit.
    return bool(((plain - values).abs() <= values.abs() * 1e-9)[values.notna()].all())


def _plain(values: pd.Series, column: Column) -> pd.Series:
    return values.map(lambda one: f"{one}Z" if column.utc else spell(one), na_action="ignore").astype("str")

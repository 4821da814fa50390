"""Parquet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from noria_components.tables import limits
from noria_components.tables.formats import Cells
from noria_components.tables.schema import ReadOptions
from noria_components.tables.sources import Source
from noria_core.errors import Refusal

_BATCH_ROWS = 8_192


class Parquet:
    suffixes: tuple[str, ...] = (".parquet", ".pq", ".parq")

    def read(self, source: Source, options: ReadOptions) -> Cells:
        with _opened(source) as parquet:
            return _cells(_read_within_limits(source.name, parquet), 1)

    def stretches(self, source: Source, options: ReadOptions) -> Iterator[Cells]:
        with _opened(source) as parquet:
            first, width = 1, len(parquet.schema_arrow)
            limits.require_shape(source.name, 0, width)
            yield _cells(parquet.schema_arrow.empty_table(), first)
            for batch in parquet.iter_batches(limits.stretch_rows(width), use_threads=False):
                yield _cells(pa.Table.from_batches([batch]), first)
                first += len(batch)


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    try:
        # Without a buffer, Arrow reads a whole row group at once.
        with source.open() as file, pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False) as parquet:
            yield parquet
    except (pa.ArrowException, OSError) as cause:
        raise Refusal(f"{source.name} cannot be read as Parquet ({cause}). Export it again.") from cause


def _cells(table: pa.Table, first: int) -> Cells:
    # pandas stores the row labels of a filtered frame under this name.
    table = table.select([at for at, name in enumerate(table.column_names) if name != "__index_level_0__"])
    fractions = (pa.types.is_floating, pa.types.is_decimal)
    native = frozenset(field.name for field in table.schema if any(test(field.type) for test in fractions))
    columns = [_text(column) for column in table.columns]
    return Cells(table.column_names, columns, np.arange(first, first + len(table)), "row", native)


def _read_within_limits(name: str, parquet: pq.ParquetFile) -> pa.Table:
    """Repeated values are stored once, so the true size shows only as batches are unpacked."""
    about = parquet.metadata
    limits.require_shape(name, about.num_rows, len(parquet.schema_arrow))
    limits.require_size(name, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    batches, size = [], 0
    for batch in parquet.iter_batches(_BATCH_ROWS):
        size += batch.nbytes
        limits.require_size(name, size)
        batches.append(batch)
    return pa.Table.from_batches(batches, parquet.schema_arrow)


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_timestamp(column.type):
        moments = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        if column.type.tz:
            return pc.replace_substring_regex(moments, r"^(.{19})(?:\.000000|(\.[0-9]+))$", r"\1\2Z")
        return pc.replace_substring_regex(moments, r"( 00:00:00)?\.000000$", "")
    if pa.types.is_float64(column.type):
        # Arrow would write an order number such as 12345678901 with an exponent.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        digits = pc.if_else(is_whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(digits, pc.if_else(pc.is_nan(column), None, column).cast(pa.string()))
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.chunked_array([[_spell(value) for value in column.to_pylist()]], pa.string())


def _spell(value: object) -> str | None:
    """Lists, structures, UUIDs and bytes have no cast to text."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)

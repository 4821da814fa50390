"""Landing records once each.

A part is written first. One transaction then notes it together with the source's new position. A part that
was never noted does not count, and the next one takes its place.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from noria_core.context import Context
from noria_core.database.tables import Landing, Source
from noria_pipelines.sources.lookup import part_file, secret_of, spec_of
from noria_pipelines.sources.records import Row


class Ledger:
    """The caller holds the source's lock."""

    def __init__(self, context: Context, source: Source) -> None:
        self.context, self.source = context, context.get(Source, source.id)
        self.spec, self.secret = spec_of(self.source), secret_of(context, source)
        self.rows = 0
        self.problems: list[str] = []

    def part(self, number: int) -> Path:
        return part_file(self.context, self.source, number)

    def land(self, tables: Iterable[pa.Table], position: Row | None = None, **marks: object) -> None:
        """`marks` are columns of the landing."""
        number = self.source.landings + 1
        rows, names = write_part(tables, self.part(number))
        landing = Landing(workspace=self.context.workspace, source_id=self.source.id, number=number, **marks)
        landing.rows = rows
        with self.context.writing() as session:
            source = session.get_one(Source, self.source.id)
            source.landings, source.rows, source.position = number, source.rows + rows, position
            source.columns = list(dict.fromkeys([*source.columns, *names]))
            session.add(landing)
        self.source, self.rows = source, self.rows + rows
        self.problems += filter(None, (landing.problem, landing.note))


class Seen:
    """The rows of some parts, each as often as it is there. By default all its cells identify a row."""

    def __init__(self, parts: Iterable[Path], key: Sequence[str] = ()) -> None:
        self._key = key
        self._left = Counter(
            mark for part in parts for batch in batches_in(part) for mark in self._marks(batch)
        )

    def without(self, table: pa.Table) -> pa.Table:
        if not self._left:
            return table
        fresh = []
        for mark in self._marks(table):
            fresh.append(is_new := not self._left[mark])
            if not is_new:
                self._left[mark] -= 1
        return table.filter(pa.array(fresh, pa.bool_()))

    def _marks(self, table: pa.Table | pa.RecordBatch) -> Iterator[int]:
        """A column that was added, and is empty, does not make a row new."""
        names = sorted(name for name in table.column_names if name in self._key or not self._key)
        for row in table.select(names).to_pylist():
            yield hash(tuple(pair for pair in row.items() if pair[1] is not None))


def batches_in(part: Path, rows: int = 20_000) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(part) as parquet:
        yield from parquet.iter_batches(rows)


def table_of(rows: Sequence[Row]) -> pa.Table:
    names = dict.fromkeys(chain.from_iterable(rows))
    return pa.table({name: pa.array([text_of(row.get(name)) for row in rows], pa.string()) for name in names})


def text_of(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime) and value.tzinfo:
        return str(value.astimezone(UTC))
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if value == value else None


def write_part(tables: Iterable[pa.Table], part: Path) -> tuple[int, list[str]]:
    filled = filter(len, tables)
    if (first := next(filled, None)) is None:
        part.unlink(missing_ok=True)
        return 0, []
    part.parent.mkdir(parents=True, exist_ok=True)
    rows = 0
    with part.open("wb") as file:
        with pq.ParquetWriter(file, first.schema) as writer:
            for table in chain([first], filled):
                writer.write_table(table)
                rows += len(table)
        file.flush()
        os.fsync(file.fileno())
    return rows, first.column_names

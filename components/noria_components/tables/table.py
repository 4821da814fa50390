"""A table that has been read, and the one file that stores it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from noria_components.tables.hashing import exact_hashes
from noria_components.tables.schema import Column, Problem
from noria_core.files import staged_file
from noria_core.records import Record

_METADATA_KEY = b"noria"


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are float64, dates are naive datetime64 and the rest is `str`. Missing is NaN or NaT."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    problems: tuple[Problem, ...] = ()
    name: str = "The table"

    def digest(self) -> str:
        """A hash of the names, types and cells, in order. It ignores the file's name and format."""
        digest = hashlib.sha256()
        for column in self.columns:
            digest.update(json.dumps([column.name, column.type, len(self.frame)]).encode())
            digest.update(exact_hashes(self.frame[column.name]).astype("<u8").tobytes())
        return digest.hexdigest()


class _Description(Record):
    columns: tuple[Column, ...]
    problems: tuple[Problem, ...]
    name: str


def save_table(table: Table, file: Path) -> None:
    """Write one Parquet file, whole or not at all."""
    description = _Description(columns=table.columns, problems=table.problems, name=table.name)
    stored = pa.Table.from_pandas(table.frame, preserve_index=False)
    file.parent.mkdir(parents=True, exist_ok=True)
    with staged_file(file) as draft:
        pq.write_table(stored.replace_schema_metadata({_METADATA_KEY: description.model_dump_json()}), draft)


def load_table(file: Path) -> Table:
    with pq.ParquetFile(file) as parquet:
        stored = parquet.read()
    description = _Description.model_validate_json(stored.schema.metadata[_METADATA_KEY])
    frame = stored.to_pandas()
    # Arrow's pool would otherwise keep as much again as the frame takes.
    del stored
    pa.default_memory_pool().release_unused()
    return Table(frame, description.columns, description.problems, description.name)

"""Trying a feed's steps on local files, with no server."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from noria_components.preparation.plan import MEMORY_MB, Count, Statistic
from noria_components.preparation.running import Preparation
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import listed, quoted
from noria_core.errors import Refusal
from noria_core.records import Record
from noria_pipelines.feeds.records import FeedDefinition
from noria_pipelines.sources.cells import tables_in
from noria_pipelines.sources.ledger import text_of, write_part

_SHOWN = 20
_MOST_BYTES = 10**12


class Trial(Record):
    counts: tuple[Count, ...]
    statistics: tuple[Statistic, ...]
    columns: tuple[str, ...]
    head: list[list[str | None]]


def preview(
    definition: FeedDefinition, files: Mapping[str, Path], options: ReadOptions, out: Path | None = None
) -> Trial:
    """`files` stand for the sources. All rows of the result are written to `out`, as Parquet."""
    if set(files) != set(definition.sources):
        raise Refusal(f"Give NAME=FILE for each source of the feed: {listed(definition.sources, 20)}.")
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise Refusal(f"{quoted(str(out))} cannot be written. Name a file in a folder that exists.")
    with tempfile.TemporaryDirectory(dir=out and out.absolute().parent, prefix=".preview.") as folder:
        parts = {name: [Path(folder, f"{at}.parquet")] for at, name in enumerate(files)}
        for name, file in files.items():
            if not write_part(tables_in(file, file.name, options, _MOST_BYTES), parts[name][0])[0]:
                raise Refusal(f"{quoted(file.name)} has no rows.")
        result = out or Path(folder, "result.parquet")
        prepared = Preparation(definition, parts, memory_mb=definition.memory_mb or MEMORY_MB).run(result)
        with pq.ParquetFile(result) as parquet:
            head = next(parquet.iter_batches(_SHOWN), pa.record_batch([])).to_pylist()
    return Trial(
        counts=prepared.counts,
        statistics=tuple(prepared.statistics.values()),
        columns=prepared.columns,
        head=[list(map(text_of, row.values())) for row in head],
    )

"""A capability's files in a batch, which may be too long for a call."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noria_components.capabilities.facts import Facts
from noria_components.labels.media_table import FILE, MD5, MEDIA_FOLDER
from noria_components.shelving.rows import Finder, Found
from noria_components.tables.table import load_table
from noria_pipelines.batches.records import JobSpec


@contextmanager
def opened_rows(source: Path, spec: JobSpec, facts: Facts) -> Iterator[list[Found]]:
    if spec.stored_media:
        items, field = load_table(source).frame[[FILE, MD5]].to_numpy(), facts.files[0].name
        yield [Found(name, {field: str(source.parent / MEDIA_FOLDER / md5)}) for name, md5 in items]
        return
    with tempfile.TemporaryDirectory() as scratch:
        finder = Finder(facts.fields, spec.options, given=list(spec.values))
        yield finder.rows_in(source, Path(scratch), spec.most_bytes)

"""From a file, or a folder of part files, to a typed table."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from noria_components.archives import is_archive, unpack
from noria_components.tables import limits
from noria_components.tables.cells import TextTable, read_text
from noria_components.tables.conversion import Converter
from noria_components.tables.schema import Column, Goal, ReadOptions
from noria_components.tables.sources import Source, find_sources
from noria_components.tables.table import Table
from noria_components.tables.wording import (
    printable,
    require_columns,
    require_goal,
)
from noria_core.errors import Refusal

_NO_OPTIONS = ReadOptions()
_NO_GOAL = Goal()


def read_table(
    path: Path, options: ReadOptions = _NO_OPTIONS, goal: Goal = _NO_GOAL, known: Sequence[Column] = ()
) -> Table:
    """Read and type a table. `known` holds the columns of an earlier version, or a model's inputs.

    A known column keeps its type. If its cells no longer fit, it comes back as text with a warning, and
    the caller decides what follows.
    """
    return typed_table(read_cells(Path(path), options), options, goal, known)


def typed_table(
    text: TextTable, options: ReadOptions, goal: Goal = _NO_GOAL, known: Sequence[Column] = ()
) -> Table:
    names = [column.name for column in text.columns]
    require_goal(text.name, names, goal)
    known_types = {column.name: column.type for column in known}
    dropped = [name for name in goal.drop if name not in known_types]
    require_columns(text.name, names, dropped, "Correct the name given to --drop.")
    if not known:
        require_columns(text.name, names, options.types, "Correct the name given to --type.")
    converter = Converter(text, options, goal, known_types)
    typed = {column.name: converter.convert(column) for column in text.columns}
    frame = pd.DataFrame({name: values for name, (_, values) in typed.items()}, copy=False)
    columns = tuple(
        Column(name=name, type=kind, missing=int(values.isna().sum()), utc=name in converter.in_utc)
        for name, (kind, values) in typed.items()
    )
    return Table(frame, columns, (*text.problems, *converter.problems), text.name)


def read_cells(path: Path, options: ReadOptions) -> TextTable:
    """The table as text."""
    with opened_sources(path) as (name, sources):
        return read_text(name, sources, options)


@contextmanager
def opened_sources(path: Path, most_bytes: int | None = None) -> Iterator[tuple[str, list[Source]]]:
    """The table's name and its files. An archive is read as the folder that it holds."""
    name = printable(path.absolute().name)
    try:
        if not is_archive(path):
            yield name, find_sources(path, name, most_bytes)
            return
        with tempfile.TemporaryDirectory() as folder:
            unpack(path, Path(folder), most_bytes or limits.MAX_BYTES)
            yield name, find_sources(Path(folder), name, most_bytes)
    except OSError as cause:
        raise Refusal(f"{name} cannot be read: {cause.strerror or cause}.") from cause

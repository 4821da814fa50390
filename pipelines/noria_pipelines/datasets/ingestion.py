"""From a file to a dataset version, read the way that the dataset remembers."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column, Goal, ReadOptions
from noria_components.tables.sources import find_sources
from noria_components.tables.table import Table
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Conflict
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.lookup import find_dataset, latest_version
from noria_pipelines.datasets.versions import add_version, load_content


def goal_for(dataset: Dataset | None, given: Goal) -> Goal:
    """`given`, with the dataset's memory filling its gaps. To drop nothing again, drop an empty name."""
    known = Goal(**dataset.goal) if dataset else given
    for what, old, new in (("target", known.target, given.target), ("kind", known.kind, given.kind)):
        if dataset and new and new != old:
            raise Conflict(
                f'"{dataset.code}" has the {what} "{old}", not "{new}". '
                f"For another {what}, choose a new --name."
            )
    return known.model_copy(update={"drop": tuple(filter(None, given.drop or known.drop))})


def ingest_table(
    context: Context,
    code: str,
    source: Path,
    options: ReadOptions,
    goal: Goal,
    admit: Callable[[Table, Goal], Goal],
) -> DatasetVersion:
    """Read `source` and store it as a version of the dataset `code`.

    Before anything is written, `admit` refuses the table, or returns the goal to remember.
    """
    with context.lock(f"dataset.{code}"):
        dataset = find_dataset(context, code)
        latest = dataset and latest_version(context, dataset)
        known = [Column(**column) for column in dataset.columns] if dataset else []
        options = options.over(ReadOptions(**dataset.read_options)) if dataset else options
        goal = goal_for(dataset, goal)
        table = read_table(source, options, goal, known)
        goal = admit(table, goal)
        dataset = dataset or context.add(
            Dataset(
                code=code,
                created_by=context.actor,
                key_columns=list(key_columns(table, goal)),
                **_memory(table, options, goal, known),
            )
        )
        before = load_content(context, latest) if latest else None
        previous = (before.table, before.items) if before else None
        items = assign_items(table, goal.target, dataset.key_columns, previous)
        items["origin"] = table.frame[goal.target].notna().map({True: "file"}).astype("str")
        version = add_version(context, dataset, Content(table, items), _digest(source, table), source)
        context.update(dataset, **_memory(table, options, goal, known))
        return context.get(DatasetVersion, version.id)


def _memory(table: Table, options: ReadOptions, goal: Goal, known: list[Column]) -> dict[str, object]:
    """A column keeps its first type until --type changes it, so that one bad file teaches nothing."""
    columns = {column.name: column for column in known}
    columns |= {c.name: c for c in table.columns if c.name not in columns or c.name in options.types}
    return {
        "read_options": options.model_dump(mode="json"),
        "goal": goal.model_dump(mode="json"),
        "columns": [column.model_dump(mode="json") for column in columns.values()],
    }


def _digest(source: Path, table: Table) -> str:
    """Covers the bytes and how they were read: with another --type, the same file is another table."""
    digest = hashlib.sha256(table.digest().encode())
    for part in find_sources(source, source.name):
        with part.path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()

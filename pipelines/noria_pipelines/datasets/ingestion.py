"""From a file to a version of a table, read the way that the dataset remembers."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from noria_components.tables.appending import append_rows
from noria_components.tables.hashing import row_hashes
from noria_components.tables.items import key_columns
from noria_components.tables.masking import redact
from noria_components.tables.reading import read_cells, read_table
from noria_components.tables.schema import Column, Goal, ReadOptions
from noria_components.tables.sources import find_sources
from noria_components.tables.splits import split_table, with_test_rows
from noria_components.tables.table import Table
from noria_components.tables.wording import note, require_columns
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_pipelines.datasets.content import LABEL_COLUMNS, Content
from noria_pipelines.datasets.goals import goal_for, require_maskable
from noria_pipelines.datasets.lookup import find_dataset, get_own_version, latest_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import add_dataset, add_version, appending_digest, load_content

Admission = Callable[[Table, Goal], Goal]


def ingest_table(
    context: Context,
    draft: Dataset,
    source: Path,
    options: ReadOptions,
    goal: Goal,
    admit: Admission,
    *,
    replacing: bool = False,
    test: Path | None = None,
) -> DatasetVersion:
    """Store `source` as a whole version of the dataset that has the code of `draft`, or else of `draft`.

    Before anything is written, `admit` refuses the table, or returns the goal to remember.
    `test` holds the test rows.
    """
    with context.lock(f"dataset.{draft.code}"):
        dataset = find_dataset(context, draft.code)
        sensitive = (dataset or draft).sensitive or []
        options, known = remembered(dataset, options)
        goal = goal_for(dataset, goal)
        if goal.own_test and test is None:
            raise Refusal(
                f'The test rows of "{draft.code}" came in a file of their own. Give it again with --test, '
                "or choose a new name."
            )
        with discreetly(sensitive):
            table, tested = with_test_rows(read_table(source, options, goal, known), test, options, goal)
            goal = admit(table, goal.model_copy(update={"own_test": bool(tested)}))
        require_maskable(goal, sensitive)
        memory = memory_of(table, options, goal, known)
        # Ids and splits never depend on the label, so a table that only now gets its target starts afresh.
        is_same = dataset and _splitting(Goal(**dataset.goal)) == _splitting(goal)
        latest = latest_version(context, dataset) if dataset and is_same else None
        key = latest.dataset.key_columns if latest else list(key_columns(table, goal))
        # Under another header, a sensitive column's cells would show.
        require_columns(table.name, list(table.frame.columns), sensitive, "Correct the sensitive columns.")
        before = load_content(context, latest) if latest else None
        content = itemised(table, goal, key, before, sensitive, tested)
        if dataset is None:
            dataset = add_dataset(context, draft, key_columns=key, **memory)
        digest = _digest(source, table, goal, tested)
        version = add_version(context, dataset, content, digest, source, replacing=replacing)
        context.update(dataset, key_columns=key, **memory)
        return context.get(DatasetVersion, version.id)


def append_table(context: Context, code: str, source: Path, options: ReadOptions) -> DatasetVersion:
    """Store a version that has the rows of the latest, and then those of `source`."""
    with context.lock(f"dataset.{code}"):
        latest = get_own_version(context, code)
        dataset, before = latest.dataset, load_content(context, latest)
        goal, (options, _) = Goal(**dataset.goal), remembered(dataset, options)
        with discreetly(dataset.sensitive):
            more = _read_more(source, options, goal, before.table)
            table = _noting_repeats(append_rows(before.table, more, goal.target), len(before.items), goal)
        content = extended(before, table, dataset)
        digest = appending_digest(context, latest, _digest(source, more, goal))
        return add_version(context, dataset, content, digest, source, extends=latest.number)


def extended(before: Content, table: Table, dataset: Dataset) -> Content:
    """`table` begins with the rows of `before`, which keep their labels' origins."""
    content = itemised(table, Goal(**dataset.goal), dataset.key_columns, before, dataset.sensitive)
    for name in LABEL_COLUMNS:
        content.items.loc[before.items.index, name] = before.items[name]
    return replace(content, codes=before.codes)


def _noting_repeats(table: Table, earlier: int, goal: Goal) -> Table:
    """A whole new export is easily sent as if it were an addition."""
    rows = pd.Index(row_hashes(table.frame, [name for name in table.frame.columns if name != goal.target]))
    if not (repeats := int(rows[earlier:].isin(rows[:earlier]).sum())):
        return table
    message = (
        f"Appended rows that the dataset had already: {repeats:,}. "
        "If the file is the whole new version, send it again with --replace."
    )
    return replace(table, problems=(*table.problems, note(message)))


def _read_more(source: Path, options: ReadOptions, goal: Goal, table: Table) -> Table:
    """Rows that are still to be labelled may come without the target's column."""
    options = options.model_copy(update={"types": {}})
    has_target = any(column.name == goal.target for column in read_cells(source, options).columns)
    return read_table(
        source, options, goal if has_target else Goal(drop=goal.drop, time=goal.time), table.columns
    )


def remembered(dataset: Dataset | None, options: ReadOptions) -> tuple[ReadOptions, list[Column]]:
    if dataset is None:
        return options, []
    if dataset.holds != Holds.TABLE:
        raise Refusal(f'"{dataset.code}" does not hold a table. Choose another name.')
    return options.over(ReadOptions(**dataset.read_options)), [Column(**column) for column in dataset.columns]


@contextmanager
def discreetly(sensitive: Collection[str]) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        raise type(error)(redact(str(error), sensitive)) from None


def itemised(
    table: Table,
    goal: Goal,
    key: list[str],
    before: Content | None,
    sensitive: Collection[str],
    tested: int = 0,
) -> Content:
    table, items = split_table(table, goal, key, (before.table, before.items) if before else None, tested)
    labelled = table.frame[goal.target].notna() if goal.target else pd.Series(False, items.index)
    items["origin"] = labelled.map({True: "file"}).astype("str")
    problems = (one.model_copy(update={"message": redact(one.message, sensitive)}) for one in table.problems)
    return Content(replace(table, problems=tuple(problems)), items)


def memory_of(table: Table, options: ReadOptions, goal: Goal, known: list[Column]) -> dict[str, object]:
    """A column keeps its first type until --type changes it, so that one bad file teaches nothing."""
    columns = {column.name: column for column in known}
    columns |= {c.name: c for c in table.columns if c.name not in columns or c.name in options.types}
    return {
        "read_options": options.model_dump(mode="json"),
        "goal": goal.model_dump(mode="json"),
        "columns": [column.model_dump(mode="json") for column in columns.values()],
    }


def _splitting(goal: Goal) -> tuple[str | None, ...]:
    return goal.target, goal.time, goal.group, goal.series


def _digest(source: Path, table: Table, goal: Goal, tested: int = 0) -> str:
    """Covers the bytes and how they were read: with another --type, the same file is another table."""
    digest = hashlib.sha256(f"{table.digest()} {_splitting(goal)} {tested}".encode())
    for part in find_sources(source, source.name):
        with part.path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()

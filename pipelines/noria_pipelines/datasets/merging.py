"""A version from a giver that hands over all its rows each time, as a feed does.

They take the place of those that it gave before. Rows from elsewhere stay, and so do people's labels.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from noria_components.tables.appending import append_rows
from noria_components.tables.items import assign_items, from_log
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column, Goal, ReadOptions
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, listed, require_columns
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_pipelines.datasets.content import LABEL_COLUMNS, Content
from noria_pipelines.datasets.ingestion import discreetly, itemised, memory_of, remembered
from noria_pipelines.datasets.lookup import get_own_version
from noria_pipelines.datasets.versions import add_version, load_content, scratch


def merge_table(context: Context, code: str, source: Path, options: ReadOptions, ids: Path) -> DatasetVersion:
    """`source` is a Parquet file. `ids` is where the ids of the giver's rows are kept."""
    with context.lock(f"dataset.{code}"), scratch(context) as folder:
        latest = get_own_version(context, code)
        dataset, before = latest.dataset, load_content(context, latest)
        goal, (options, known) = Goal(**dataset.goal), remembered(dataset, options)
        with discreetly(dataset.sensitive):
            table = _read(source, options, goal, known, before)
        require_columns(
            table.name, list(table.frame.columns), dataset.sensitive, "Correct the sensitive columns."
        )
        given = assign_items(table, goal.target, dataset.key_columns)["item"]
        others = np.flatnonzero(~before.items["item"].isin(note_given(ids, given)))
        places = pd.Index(before.items["item"]).get_indexer(pd.Index(given))
        content = _labelled(_with_others(table, before, others, goal), dataset, before, [*places, *others])
        if (digest := content.digest()) == before.digest():
            return latest
        # As when rows are appended, the version's own file has the new ones.
        pq.write_table(pq.read_table(source).filter(places < 0), added := folder / source.name)
        digest = hashlib.sha256(f"{latest.number} and {digest}".encode()).hexdigest()
        context.update(dataset, **memory_of(table, options, goal, known))
        return add_version(context, dataset, content, digest, added, extends=latest.number)


def note_given(file: Path, items: pd.Series) -> set[str]:
    """All that were ever given. They are noted before they are stored, so no crash can lose track of one."""
    given = {*(file.read_text(encoding="utf-8").split() if file.exists() else ()), *items}
    write_atomically(file, "\n".join(given))
    return given


def _read(source: Path, options: ReadOptions, goal: Goal, known: list[Column], before: Content) -> Table:
    """The target's column may have come from people."""
    if goal.target is None or goal.target in pq.read_schema(source).names:
        return read_table(source, options, goal, known)
    table = read_table(source, options, goal.model_copy(update={"target": None}), known)
    numbers = before.table.frame[goal.target].dtype.kind == "f"
    return Content(table, pd.DataFrame()).with_column(goal.target, numbers=numbers).table


def _with_others(table: Table, before: Content, others: np.ndarray, goal: Goal) -> Table:
    if not len(others):
        return table
    frame = before.table.frame.iloc[others]
    if from_log(before.items)[others].all():
        # Logged rows have only ever had the columns that callers send, so they follow the giver's.
        empty = table.frame[:0].reindex(frame.index)
        frame = pd.DataFrame({name: (frame if name in frame else empty)[name] for name in empty.columns})
    ours, theirs = ({(name, one[name].dtype.kind) for name in one.columns} for one in (table.frame, frame))
    if odd := sorted({name for name, _ in ours ^ theirs}):
        raise Refusal(
            f"The dataset has {counted(len(others), 'row')} from elsewhere, in which {listed(odd)} "
            "would not fit. Keep its columns and their types, or name a new dataset."
        )
    joined = append_rows(table, replace(table, frame=frame), goal.target)
    return replace(joined, problems=table.problems, name=table.name)


def _labelled(table: Table, dataset: Dataset, before: Content, places: list[int]) -> Content:
    """`places` says where each row was before, or -1. A giver's label only replaces one from a file."""
    goal = Goal(**dataset.goal)
    earlier = before.items[list(LABEL_COLUMNS)].reindex(places).reset_index(drop=True)
    is_own = pd.Series(False, earlier.index)
    if target := goal.target:
        labels, old = table.frame[target], before.table.frame[target].reindex(places).reset_index(drop=True)
        is_own = labels.notna() & earlier["origin"].fillna("file").eq("file")
        frame = table.frame.assign(**{target: labels.where(is_own | old.isna(), old)})
        columns = (c.model_copy(update={"missing": int(frame[c.name].isna().sum())}) for c in table.columns)
        table = replace(table, frame=frame, columns=tuple(columns))
    content = itemised(table, goal, dataset.key_columns, before, dataset.sensitive)
    content.items[list(LABEL_COLUMNS)] = earlier.assign(origin=earlier["origin"].mask(is_own, "file"))
    return replace(content, codes=before.codes)

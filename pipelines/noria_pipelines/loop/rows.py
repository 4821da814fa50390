"""Logged rows as rows of a dataset version, and their truth as labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from typing import Any

import pandas as pd

from noria_components.drift.signals import Categories
from noria_components.labels.answers import Answer, Mark, Shape, of_class
from noria_components.labels.media_table import HEIGHT, WIDTH
from noria_components.runtime.values import read_moment, read_number, read_text
from noria_components.tables.appending import append_rows
from noria_components.tables.schema import Column, ColumnType, Goal, ReadOptions
from noria_components.tables.splits import cut_for_goal
from noria_components.tables.table import Table
from noria_core.database.tables import Dataset
from noria_core.gateway.log.records import Logged
from noria_core.states import Origin
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.ingestion import extended
from noria_pipelines.datasets.labels import Label, answers_of, with_labels

_BY_PEOPLE = (Origin.FILE, Origin.VOTES, Origin.REVIEW)


def key_of(row: Logged) -> str:
    return f"{row.request_id}/{row.row}"


def with_rows(before: Content, dataset: Dataset, rows: Sequence[Logged]) -> Content:
    """The rows come last, and have no label yet."""
    if not rows:
        return before
    table, target = before.table, dataset.goal["target"]
    columns = tuple(column for column in table.columns if column.name != target)
    frame = pd.DataFrame({column.name: _cells(table, dataset, column, rows) for column in columns})
    whole = append_rows(table, Table(frame, columns, name="The prediction log"), target)
    content = extended(before, whole, dataset)
    content.items.loc[len(before.items) :, "request"] = list(map(key_of, rows))
    return content


def with_truth(
    content: Content, dataset: Dataset, rows: Sequence[Logged], shape: Shape
) -> tuple[Content, int]:
    """Also splits the logged rows, and returns how many labels have changed. A person's label stays."""
    truths, answers = {key_of(row): row.truth for row in rows}, answers_of(content, dataset)
    items = content.items[content.items["request"].isin(truths) & ~content.items["origin"].isin(_BY_PEOPLE)]
    labels = {}
    for place, item, request in items[["item", "request"]].itertuples():
        answer = _answer(truths[request], shape, content.table.frame, place)
        if answer is not None and answer != answers.get(item):
            labels[item] = Label(answer, Origin.TRUTH)
    content = with_labels(content, dataset, labels, {shape})[0] if labels else content
    split = cut_for_goal(content.table, Goal(**dataset.goal), content.items)
    return replace(content, items=split), len(labels)


def _cells(table: Table, dataset: Dataset, column: Column, rows: Sequence[Logged]) -> pd.Series:
    """Callers send only the inputs. The call supplies a time to split by, and an id or group of its own."""
    name, goal, read = column.name, Goal(**dataset.goal), _reader(table, dataset, column)

    def cell(row: Logged) -> object:
        if name in row.inputs:
            try:
                found = read(row.inputs[name])
            except ValueError:
                return None
            # JSON can carry half of a surrogate pair, and Parquet cannot.
            return found.encode(errors="replace").decode() if isinstance(found, str) else found
        if name in (goal.time, goal.group) and column.type is ColumnType.DATETIME:
            return read(row.at)
        if name == goal.group and column.type is ColumnType.NUMBER:
            # A float holds six bytes exactly.
            return int.from_bytes(blake2b(key_of(row).encode(), digest_size=6).digest())
        return key_of(row) if name == goal.group or column.type is ColumnType.ID else None

    return pd.Series(list(map(cell, rows)), dtype=table.frame[name].dtype)


def _reader(table: Table, dataset: Dataset, column: Column) -> Callable[[object], object]:
    na = frozenset(token.strip() for token in ReadOptions(**dataset.read_options).na)
    if column.type is ColumnType.CATEGORY:
        return Categories(column.name, table.frame[column.name].dropna().unique().tolist(), na).spell
    readers = {ColumnType.NUMBER: read_number, ColumnType.DATETIME: read_moment}
    return partial(readers.get(column.type, read_text), na=na)


def _answer(truth: Any, shape: Shape, frame: pd.DataFrame, place: int) -> Answer | None:
    """None for truth of another shape, such as the bare text of a page."""
    if shape is Shape.BOX and isinstance(truth, list):
        sides = (frame.at[place, WIDTH], frame.at[place, HEIGHT]) * 2
        return tuple(
            Mark(
                shape=shape,
                label=box["label"],
                points=tuple(min(1, max(0, at / side)) for at, side in zip(box["xyxy"], sides, strict=True)),
            )
            for box in truth
        )
    if shape is Shape.NUMBER:
        return (Mark(shape=shape, points=(float(truth),)),)
    if shape is Shape.TEXT:
        return (Mark(shape=shape, text=truth),)
    return of_class(truth) if shape is Shape.CLASS else None

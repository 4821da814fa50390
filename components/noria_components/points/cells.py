"""The columns that can place a row, and their cells as the runtime reads them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime import Manifest
from noria_components.runtime.manifest import CategoryStep, DateStep, Head, Matrix, NumberStep, Step
from noria_components.runtime.points import HUGE
from noria_components.tables.checking import why_unusable
from noria_components.tables.schema import Column, ColumnType, Goal, Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, error, flag, note, quoted
from noria_components.training.made_up import common_categories, made_up_row
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal

LEAST_ROWS = 20


def usable_columns(table: Table, goal: Goal) -> tuple[list[Column], list[Problem]]:
    usable, problems = [], []
    for column in table.columns:
        if column.name in (goal.target, goal.group, goal.series, *goal.drop):
            continue
        if why := why_unusable(column, table.frame):
            problems.append(why)
        elif column.type is ColumnType.TEXT:
            fix = f"If its values repeat, pass {flag('--type', f'{column.name}=category')}."
            problems.append(note(f"{quoted(column.name)} is free text, and is left out. {fix}", column.name))
        else:
            usable.append(column)
    if len(table.frame) < LEAST_ROWS:
        rows = counted(len(table.frame), "row")
        problems.append(error(f"{table.name} has only {rows}. At least {LEAST_ROWS} are needed."))
    elif not usable:
        message = f"{table.name} has no usable columns: all are ids, free text, empty, constant or dropped."
        problems.append(error(f"{message} Add columns, or give one another type with --type."))
    return usable, problems


def held_out(items: pd.DataFrame) -> NDArray[np.bool_]:
    held: NDArray[np.bool_] = (items["split"] == "test").to_numpy()
    if not held.any() or (~held).sum() < LEAST_ROWS // 2:
        raise Refusal(
            f"Of the {len(held):,} rows, {held.sum():,} are test rows, which leaves too few on one side. "
            "The split follows from each row's inputs or its time. Add more rows, which differ in those."
        )
    return held


def some(rows: NDArray[np.bool_], most: int, seed: int = 0) -> NDArray[np.intp]:
    """The places of up to `most` of the marked rows, in a random order."""
    return np.random.default_rng(seed).permutation(np.flatnonzero(rows))[:most]


def columns_of(table: Table, names: Sequence[str]) -> list[Column]:
    by_name = {column.name: column for column in table.columns}
    return [by_name[name] for name in names]


def steps_for(frame: pd.DataFrame, inputs: Sequence[Column]) -> list[Step]:
    steps: list[Step] = []
    for column in inputs:
        if column.type is ColumnType.NUMBER:
            steps.append(NumberStep(column=column.name))
        elif column.type is ColumnType.DATETIME:
            steps.append(DateStep(column=column.name))
        else:
            levels = tuple(frame[column.name].value_counts().index)
            steps.append(CategoryStep(column=column.name, levels=levels, coded=len(levels)))
    return steps


def cells_of(frame: pd.DataFrame, steps: Sequence[Step]) -> Matrix:
    """What the runtime's `CellReader` gives for these rows, without a call for each cell."""
    columns = []
    for step in steps:
        cells = frame[step.column]
        if isinstance(step, CategoryStep):
            numbers = pd.Index(step.levels, dtype="str").get_indexer(pd.Index(cells)) + 1.0
        elif isinstance(step, DateStep):
            numbers = cells.to_numpy("datetime64[us]").astype(np.int64) / 1e6
        else:
            numbers = cells.to_numpy(dtype=np.float64)
        columns.append(np.where(cells.notna() & np.isfinite(numbers), numbers.clip(-HUGE, HUGE), np.nan))
    return np.column_stack(columns)


def manifest_for(
    frame: pd.DataFrame,
    spec: TrainingSpec,
    inputs: Sequence[Column],
    steps: Sequence[Step],
    classes: Sequence[str],
    head: Head,
) -> Manifest:
    return Manifest(
        kind=spec.kind,
        target=spec.target,
        inputs=tuple(inputs),
        classes=tuple(classes),
        na=spec.na,
        example=made_up_row(frame, inputs, spec.sensitive),
        choices=common_categories(frame, inputs, spec.sensitive),
        preprocessing=tuple(steps),
        head=head,
        files={},
    )

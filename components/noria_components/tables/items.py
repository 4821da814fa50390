"""The permanent id and the split of each row. Neither depends on the row's label or its place in the file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.kinds.embedded import embedded_kind
from noria_components.tables.hashing import Hashes, mix, row_hashes
from noria_components.tables.roles import without_roles
from noria_components.tables.schema import ColumnType, Goal
from noria_components.tables.table import Table

TEST_PERCENT = 15


def key_columns(table: Table, goal: Goal) -> tuple[str, ...]:
    """Rows that agree here share a split: the group; or a text, a file or the inputs, at the same time."""
    if goal.group is not None:
        return (goal.group,)
    kind = embedded_kind(goal.kind)
    key = (kind and kind.find_subject(table, without_roles(goal)).key) or tuple(
        column.name
        for column in table.columns
        if column.name not in (goal.target, *goal.drop) and column.type is not ColumnType.ID
    )
    return tuple(dict.fromkeys((*key, *filter(None, (goal.time, goal.series)))))


def row_ids(frame: pd.DataFrame, names: Sequence[str]) -> Hashes:
    """A hash of these cells of each row, and of how many copies came before it."""
    content = row_hashes(frame, names)
    occurrence = pd.Series(content).groupby(content).cumcount().to_numpy().astype(np.uint64)
    return mix(content + occurrence)


def assign_items(
    table: Table,
    target: str | None,
    key: Sequence[str],
    previous: tuple[Table, pd.DataFrame] | None = None,
    percent: int = TEST_PERCENT,
) -> pd.DataFrame:
    """The `item`, `group` and `split` of each row. `previous` is the last version and its items."""
    frame = table.frame
    inputs = [name for name in frame.columns if name != target]
    items = row_ids(frame, inputs)
    present = [name for name in key if name in frame.columns and name != target]
    groups = row_hashes(frame, present or inputs)
    is_test = groups % np.uint64(100) < percent
    if previous is not None:
        is_test = _keep_earlier_splits(frame, present, is_test, *previous)
    split = split_names(is_test)
    return pd.DataFrame({"item": _spell("r", items), "group": _spell("g", groups), "split": split})


def from_log(items: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows came from the prediction log. Only a dataset's items can have a `request`."""
    return items["request"].notna().to_numpy() if "request" in items else np.zeros(len(items), np.bool_)


def split_names(is_test: NDArray[np.bool_]) -> pd.api.extensions.ExtensionArray:
    return pd.Series(["train", "test"], dtype="str").array.take(is_test.astype(np.intp))


def _keep_earlier_splits(
    frame: pd.DataFrame, key: Sequence[str], is_test: NDArray[np.bool_], before: Table, items: pd.DataFrame
) -> NDArray[np.bool_]:
    """Match rows on the key columns that both versions have. Where matches disagree, test wins."""
    shared = [
        name
        for name in key
        if name in before.frame and (frame[name].dtype.kind == "M") == (before.frame[name].dtype.kind == "M")
    ]
    if not shared:
        return is_test
    now = pd.Index(row_hashes(frame, shared))
    then = row_hashes(_without_vanished_values(before.frame[shared], frame), shared)
    was_test = now.isin(then[(items["split"] == "test").to_numpy()])
    return np.where(now.isin(then), was_test, is_test)


def _without_vanished_values(before: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Blank the values that the new version no longer has: a later --na may have made them missing."""
    before = before.copy()
    for name in before.columns:
        if frame[name].hasnans:
            remains = pd.Index(row_hashes(before, [name])).isin(row_hashes(frame, [name]))
            before[name] = before[name].where(remains)
    return before


def _spell(prefix: str, hashes: Hashes) -> pd.Series:
    """The letter in front keeps spreadsheets from taking an id for a number."""
    digits = hashes.astype(">u8").tobytes().hex()
    return pd.Series([prefix + digits[at : at + 16] for at in range(0, len(digits), 16)], dtype="str")

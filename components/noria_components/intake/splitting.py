"""The items of a set of files. Copies, and the user's groups, stay on one side of the test split."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.intake.likeness import same_pictures
from noria_components.labels.exchange import LabelSet
from noria_components.labels.media_table import COLUMNS, COPY_OF, FILE, KEY, LABEL, LIKENESS, MD5, TOO_LONG
from noria_components.tables.items import TEST_PERCENT, assign_items, split_names
from noria_components.tables.schema import Goal
from noria_components.tables.splits import some_groups
from noria_components.tables.table import Table
from noria_components.tables.wording import listed, warning

# More files than this that look the same come from a fixed camera, and joining them would leave no split.
_MOST_COPIES = 10


def split_media(
    table: Table,
    found: LabelSet,
    goal: Goal,
    path_of: Callable[[str], Path],
    previous: tuple[Table, pd.DataFrame] | None = None,
) -> tuple[Table, pd.DataFrame]:
    """The table, with any warning on its split, and its items. A file that `found` lacks is in `previous`."""
    frame = table.frame
    # A group can be named after the file came, so it is no part of the id.
    items = assign_items(replace(table, frame=frame[list(COLUMNS)]), LABEL, KEY)
    items = items.assign(**_measures(frame, found, previous))
    items[COPY_OF] = _originals(frame, items, path_of)
    groups = _groups(table, items, goal.group)
    given = frame[FILE].isin([one.media.name for one in found.items if one.media and one.is_test])
    is_test = _chosen(groups, goal, is_first=previous is None)
    if previous:
        before, was_test = previous[0].frame[MD5], previous[1]["split"] == "test"
        is_test &= ~groups.isin(groups[frame[MD5].isin(before)])
        given |= frame[MD5].isin(before[was_test])
    is_test |= groups.isin(groups[given])
    if goal.own_test and (moved := frame[FILE][is_test & ~given].tolist()):
        message = (
            f"Files that are copies of a test file, or in the group of one: {listed(moved)}.\n"
            "They are tested too, and not learned from."
        )
        table = replace(table, problems=(*table.problems, warning(message)))
    return table, items.assign(group=groups, split=split_names(is_test.to_numpy()))


def _measures(
    frame: pd.DataFrame, found: LabelSet, previous: tuple[Table, pd.DataFrame] | None
) -> dict[str, pd.Series]:
    """What decoding told of each file. The earlier version remembers it for those not sent again."""
    files = [one.media for one in found.items if one.media]
    likeness = frame[FILE].map({one.name: one.likeness for one in files}).astype("str")
    too_long = frame[FILE].isin([one.name for one in files if one.too_long])
    if previous and LIKENESS in previous[1]:
        before, items = previous[0].frame[MD5], previous[1]
        likeness = likeness.fillna(
            frame[MD5].map(dict(zip(before, items[LIKENESS], strict=True))).astype("str")
        )
        too_long |= frame[MD5].isin(before[items[TOO_LONG]])
    return {LIKENESS: likeness, TOO_LONG: too_long}


def _originals(frame: pd.DataFrame, items: pd.DataFrame, path_of: Callable[[str], Path]) -> pd.Series:
    """For each file, the lowest MD5 among it and its copies."""
    images = items[LIKENESS].groupby(frame[MD5]).first().dropna()
    md5s = images.index.tolist()
    pairs = same_pictures(images.tolist(), list(map(path_of, md5s)))
    return _joined(frame[MD5], ((md5s[one], md5s[other]) for one, other in pairs), _MOST_COPIES)


def _groups(table: Table, items: pd.DataFrame, column: str | None) -> pd.Series:
    groups = items["group"]
    if column is not None:
        groups = assign_items(table, LABEL, [column])["group"].where(table.frame[column].notna(), groups)
    return _joined(groups, zip(groups, groups.groupby(items[COPY_OF]).transform("first"), strict=True))


def _joined(names: pd.Series, pairs: Iterable[tuple[str, str]], most: float = np.inf) -> pd.Series:
    """Each name gives way to the lowest that the pairs connect it with."""
    if not (links := [pair for pair in pairs if pair[0] != pair[1]]):
        return names
    # Late, since most sets have no copies and it takes a while to import.
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(name for pair in links for name in pair)
    for pair in links:
        sets.merge(*pair)
    lowest: dict[str, str] = {}
    for members in sets.subsets():
        lowest |= dict.fromkeys(members, min(members)) if len(members) <= most else {}
    return names.map(lambda name: lowest.get(name, name)).astype("str")


def _chosen(groups: pd.Series, goal: Goal, *, is_first: bool) -> pd.Series:
    """By their hashes. Where chance could take none or all of a few groups, they are counted off."""
    if goal.own_test:
        return pd.Series(False, groups.index)
    by_hash = groups.map(lambda group: int(group[1:], 16) % 100 < TEST_PERCENT).astype(bool)
    if is_first and groups.nunique() > 1 and (goal.group or by_hash.nunique() == 1):
        return pd.Series(some_groups(groups), groups.index)
    return by_hash

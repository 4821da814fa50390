"""Which rows are test rows, when the user has said: whole groups, the latest, or those of their own file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.kinds.own import Time, own_kind
from noria_components.tables.appending import append_rows
from noria_components.tables.items import TEST_PERCENT, assign_items, from_log, split_names
from noria_components.tables.reading import read_cells, typed_table
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, note, quoted, warning
from noria_core.errors import Refusal

Mask = NDArray[np.bool_]

_SHARE = TEST_PERCENT / 100
_LEAST_LATE = 50


def with_test_rows(table: Table, file: Path | None, options: ReadOptions, goal: Goal) -> tuple[Table, int]:
    """The table with the rows of the user's test file under its own, and how many those are."""
    if file is None:
        return table, 0
    options = options.model_copy(update={"types": {}})
    text = read_cells(file, options)
    if goal.target is not None and all(column.name != goal.target for column in text.columns):
        raise Refusal(f"{text.name} lacks the target {quoted(goal.target)}, so no model can be scored on it.")
    tests = typed_table(text, options, goal, table.columns)
    joined = append_rows(table, tests, goal.target)
    found = note(f"The test rows are those of {tests.name}: {len(tests.frame):,}.")
    problems = tuple(dict.fromkeys((*table.problems, *tests.problems, found)))
    return replace(joined, problems=problems, name=table.name), len(tests.frame)


def split_table(
    table: Table,
    goal: Goal,
    key: Sequence[str],
    previous: tuple[Table, pd.DataFrame] | None = None,
    tested: int = 0,
) -> tuple[Table, pd.DataFrame]:
    """The table, with any warning on its split, and its items. The last `tested` rows are test rows."""
    items = assign_items(table, goal.target, key, previous, 0 if goal.own_test else TEST_PERCENT)
    if goal.own_test:
        return _own_tests(table, goal, items, tested, previous)
    if goal.group is not None and previous is None:
        items["split"] = split_names(some_groups(items["group"]))
    return table, cut_for_goal(table, goal, items)


def cut_for_goal(table: Table, goal: Goal, items: pd.DataFrame) -> pd.DataFrame:
    """The cut moves on as rows are added, or no model could ever learn from a later row.

    Without a time, only a kind that has its own training changes the split.
    """
    kind = own_kind(goal.kind)
    if goal.own_test:
        return _with_logged_tests(table.frame, goal, items)
    if kind and kind.split:
        return items.assign(split=split_names(kind.split(table, goal)))
    if goal.time is not None:
        return items.assign(split=split_names(_by_time(table.frame, goal, items)))
    return items.assign(split=split_names(_dealt(items))) if kind and kind.counts_copies else items


def _with_logged_tests(frame: pd.DataFrame, goal: Goal, items: pd.DataFrame) -> pd.DataFrame:
    """The user's test file knows nothing of the traffic, so logged rows are split as if there were none."""
    if not (is_logged := from_log(items)).any():
        return items
    is_free = ~items["group"].isin(items["group"][~is_logged])
    chosen = _by_hash(items["group"]) if goal.time is None else _by_time(frame, goal, items)
    return items.assign(split=split_names(np.where(is_free, chosen, items["split"] == "test")))


def _by_time(frame: pd.DataFrame, goal: Goal, items: pd.DataFrame) -> Mask:
    """Logged rows are the latest, and might all be tested. So the cut moves up to their middle."""
    is_test, is_logged = _latest(frame, str(goal.time), goal.series), from_log(items)
    if own_kind(goal.kind) or goal.target is None or not is_logged.any():
        return is_test
    times = frame[goal.time]
    labelled = times[frame[goal.target].notna()].dropna().sort_values()
    if len(called := labelled[labelled.index.isin(frame.index[is_logged])]):
        cut = min(called.iloc[len(called) // 2], labelled.tail(_LEAST_LATE).iloc[0])
        is_test = is_test & (times >= cut).to_numpy()
    # A call cannot supply a time that is a mere number.
    return np.where(is_logged & times.isna(), _by_hash(items["group"]), is_test)


def _by_hash(groups: pd.Series) -> Mask:
    return np.array([int(group[1:], 16) % 100 < TEST_PERCENT for group in groups.tolist()], np.bool_)


def _dealt(items: pd.DataFrame) -> Mask:
    """How often a row occurs is what clusters and anomalies learn, so each side gets its share of the copies.

    The first goes by its hash, as it would alone, and appended copies move none of the earlier ones.
    """
    is_test: Mask = (items["split"] == "test").to_numpy(copy=True)
    copied = items["group"].duplicated(keep=False).to_numpy()
    codes, groups = items["group"][copied].factorize()
    starts = np.array([int(group[1:], 16) % 100 for group in groups], dtype=np.intp)
    turns = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    is_test[copied] = (starts[codes] + turns * TEST_PERCENT) % 100 < TEST_PERCENT
    return is_test


def _latest(frame: pd.DataFrame, time: str, series: str | None) -> Mask:
    """A time is never divided, and the first time of each series is always left to learn from."""
    times = frame.groupby(_series_of(frame, series))[time]
    first, last = (times.rank(method=method, pct=True) for method in ("min", "max"))
    is_late = ((first + last) / 2 > 1 - _SHARE) | (frame[time] == times.transform("max"))
    is_test: Mask = (is_late & (frame[time] > times.transform("min"))).to_numpy()
    return is_test


def some_groups(groups: pd.Series) -> Mask:
    """In the order of their hashes, until the share is reached. Chance alone could take none of a few."""
    shares = groups.value_counts(normalize=True).sort_index()
    small = shares[shares <= max(2 * _SHARE, shares.min())]
    count = max(1, int((small.cumsum() - small / 2 <= _SHARE).sum()))
    is_test: Mask = groups.isin(small.index[:count]).to_numpy()
    return is_test


def _own_tests(
    table: Table, goal: Goal, items: pd.DataFrame, tested: int, previous: tuple[Table, pd.DataFrame] | None
) -> tuple[Table, pd.DataFrame]:
    kind, given = own_kind(goal.kind), np.arange(len(items)) >= len(items) - tested
    if kind and kind.counts_copies and goal.time is None:
        # As in `_dealt`, a copy of a test row is learned from.
        earlier = previous[1].query("split == 'test'")["item"].tolist() if previous else []
        return table, items.assign(split=split_names(given | items["item"].isin(earlier).to_numpy()))
    given |= (items["split"] == "test").to_numpy()
    is_test = items["group"].isin(items["group"][given]).to_numpy()
    if kind and kind.time is Time.NEEDED:
        _require_later(table.frame, goal, is_test)
    if moved := int((is_test & ~given).sum()):
        how = "Found {} in the same group as a test row." if goal.group else "Found {} equal to a test row."
        message = f"{how.format(counted(moved, 'row'))}\nSuch rows are tested too, and not learned from."
        table = replace(table, problems=(*table.problems, warning(message)))
    return table, items.assign(split=split_names(is_test))


def _require_later(frame: pd.DataFrame, goal: Goal, is_test: Mask) -> None:
    times = frame[goal.time]
    begins = times.where(is_test).groupby(_series_of(frame, goal.series)).transform("min")
    if count := int((~is_test & (times >= begins)).sum()):
        raise Refusal(
            f"Found {counted(count, 'row')} to learn from after the first test row of their series. "
            "A forecast is tested on later times, so give later test rows, or use no --test."
        )


def _series_of(frame: pd.DataFrame, series: str | None) -> NDArray[np.intp]:
    return frame[series].factorize()[0] if series else np.zeros(len(frame), np.intp)

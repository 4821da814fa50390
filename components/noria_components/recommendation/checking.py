"""Which columns hold the user, the item, the rating and the topics, and what stands in a training's way."""

import re
from collections.abc import Iterator, Sequence

from noria_components.kinds.own import Checked
from noria_components.recommendation.sections import LONGEST_ID, MOST_ITEMS
from noria_components.runtime.recommendation.asking import COUNT, RANKING, Columns
from noria_components.tables.schema import Goal, Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, error, listed, note, quoted, require_columns, warning
from noria_components.training.options import Options
from noria_core.errors import Refusal

_USUAL_NAMES = {
    "user": "user|customer|member|visitor|subscriber|client|用户|客户|会员",
    "item": "item|product|movie|article|video|song|book|sku|物品|商品|产品|内容",
    "rating": "rating|stars|评分",
    "topic": "topics?|genres?|category|categories|tags?|主题|类别|分类|标签",
}
_LEAST_ROWS, _LEAST_USERS, _LEAST_ITEMS = 100, 5, 5


def columns_of(table: Table, names: Sequence[str], options: Options) -> Columns:
    """Those that the options name, and otherwise the only ones among `names` with a usual name."""
    given = {role: name for role in _USUAL_NAMES if (name := getattr(options, role))}
    for role, name in given.items():
        require_columns(table.name, names, [name], f"Correct the name given to {'--' + role}.")
    if len(set(given.values())) < len(given):
        raise Refusal("A column can be only one of the user, the item, the rating and the topic.")
    free = [name for name in names if name not in given.values()]
    for role, usual in _USUAL_NAMES.items():
        found = [name for name in free if re.fullmatch(rf"(?i)({usual})[\W_]?(id|编号)?", name)]
        if role not in given and len(found) == 1:
            given[role] = found[0]
        elif role not in given and (found or role in ("user", "item")):
            raise Refusal(
                f"Name the {role}'s column with {'--' + role}. {table.name} has {listed(found or free, 10)}."
            )
    return Columns(**given)


def check(table: Table, goal: Goal, options: Options) -> Checked:
    try:
        columns = columns_of(
            table, [name for name in table.frame.columns if name not in (goal.time, *goal.drop)], options
        )
    except Refusal as refusal:
        return Checked((), (error(str(refusal)),))
    problems = (*_misfits(table, columns), *_shortages(table, columns), *_notes(goal, columns))
    return Checked(tuple(name for _, name in columns if name), problems)


def _misfits(table: Table, columns: Columns) -> Iterator[Problem]:
    frame, asked = table.frame, (columns.user, columns.item, columns.topic_input)
    for name in dict.fromkeys(asked):
        if name in (RANKING, COUNT) or asked.count(name) > 1:
            yield error(f"{quoted(name)} has another meaning in a call. Rename that column.", name)
    for name in (columns.user, columns.item):
        if frame[name].dtype.kind == "M" or frame[name].astype("str").str.len().max() > LONGEST_ID:
            yield error(
                f"{quoted(name)} holds no ids: those are numbers or texts of up to {LONGEST_ID} characters.",
                name,
            )
    if columns.rating and frame[columns.rating].dtype.kind != "f":
        message = f"The rating {quoted(columns.rating)} holds cells that are not numbers."
        yield error(f"{message} Correct them, or leave it out with --drop.", columns.rating)


def _shortages(table: Table, columns: Columns) -> Iterator[Problem]:
    pairs = table.frame[[columns.user, columns.item]].dropna()
    if empty := len(table.frame) - len(pairs):
        yield warning(f"The user or the item is empty in {counted(empty, 'row')}, which training leaves out.")
    items, taken = pairs[columns.item].nunique(), pairs.drop_duplicates()[columns.user].value_counts()
    if len(pairs) < _LEAST_ROWS or items < _LEAST_ITEMS or (taken > 1).sum() < _LEAST_USERS:
        yield error(
            f"{table.name} has too little to learn from. It needs {_LEAST_ROWS} rows, {_LEAST_ITEMS} items, "
            f"and {_LEAST_USERS} users who each have two items or more."
        )
    if items > MOST_ITEMS:
        yield error(
            f"{table.name} has {items:,} items, and the limit is {MOST_ITEMS:,}. Leave out the rarest."
        )


def _notes(goal: Goal, columns: Columns) -> Iterator[Problem]:
    yield note(f"The users are in {quoted(columns.user)}, and the items in {quoted(columns.item)}.")
    if columns.rating:
        yield note(
            f"A row is a like if its {quoted(columns.rating)} is at least the mean. Others are only seen."
        )
    if columns.topic:
        yield note(f"The topics are in {quoted(columns.topic)}.")
    if goal.time is None:
        yield warning(
            "The rows have no time, so they count as being in the file's order, and the test rows are drawn "
            "by chance, which flatters the scores. Name the time's column with --time."
        )

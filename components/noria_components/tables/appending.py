"""Adding one table's rows under another's."""

import pandas as pd

from noria_components.tables import limits
from noria_components.tables.table import Table
from noria_components.tables.wording import listed, quoted, warning
from noria_core.errors import Refusal


def append_rows(table: Table, more: Table, target: str | None) -> Table:
    """`more` was read with the types of `table`. Its columns may come in any order, or lack the target."""
    _require_same_columns(table, more, target)
    limits.require_shape("The dataset", len(table.frame) + len(more.frame), len(table.columns))
    added = more.frame.reindex(columns=table.frame.columns).astype(table.frame.dtypes)
    if target in added and added[target].dtype.kind not in "fM":
        # A class typed in another case is the class that the dataset has.
        known = {label.casefold(): label for label in table.frame[target].dropna().unique()}
        added[target] = added[target].str.casefold().map(known).astype("str").fillna(added[target])
    frame = pd.concat([table.frame, added], ignore_index=True)
    columns = tuple(c.model_copy(update={"missing": int(frame[c.name].isna().sum())}) for c in table.columns)
    zoned = {column.name for column in table.columns if column.utc}
    mixed = [
        warning(
            f"Only one of the dataset and {more.name} has offsets in {quoted(name)}. Check the times.", name
        )
        for name in sorted(zoned ^ {column.name for column in more.columns if column.utc})
    ]
    return Table(frame, columns, (*more.problems, *mixed), more.name)


def _require_same_columns(table: Table, more: Table, target: str | None) -> None:
    have, new = ({column.name: column for column in each.columns} for each in (table, more))
    if missing := [name for name in have if name not in new and name != target]:
        raise Refusal(
            f"{more.name} lacks columns of the dataset: {listed(missing)}. Add them, or replace the rows."
        )
    if extra := [name for name in new if name not in have]:
        raise Refusal(f"{more.name} has new columns: {listed(extra)}. Remove them, or replace the rows.")
    if more.frame.empty:
        raise Refusal(f"{more.name} has no rows. Add rows under its header.")
    for name in new:
        if more.frame[name].dtype.kind != table.frame[name].dtype.kind:
            cause = next((problem.message for problem in more.problems if problem.column == name), None)
            raise Refusal(cause or f"{quoted(name)} has another type in {more.name} than in the dataset.")

"""A table's statistics and first rows, and how two tables differ."""

import numpy as np
import pandas as pd

from noria_components.tables.hashing import row_hashes
from noria_components.tables.items import row_ids
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.summaries import Bar, ColumnChange, ColumnSummary, Difference, Preview, Row
from noria_components.tables.table import Table
from noria_components.tables.wording import spell

HEAD_ROWS = 50
SAMPLE_ROWS = 10
# A page with more cells than this is slow to draw, so a wide table shows fewer rows.
_MOST_CELLS = 4000
_BINS = 12
_COMMONEST = 6
_LONGEST_CELL = 200


def preview_of(table: Table) -> Preview:
    columns = tuple(_summary(column, table.frame[column.name]) for column in table.columns)
    return Preview(
        rows=len(table.frame), columns=columns, head=_texts(table.frame, HEAD_ROWS), problems=table.problems
    )


def difference_of(before: Table, after: Table, target: str | None) -> Difference:
    old, new = ({column.name: column for column in preview_of(table).columns} for table in (before, after))
    shared = [name for name in new if name in old]
    then, now = (pd.Index(row_ids(t.frame, [n for n in shared if n != target])) for t in (before, after))
    kept = now.isin(then)
    relabelled = 0
    if target in shared:
        was = pd.Series(row_hashes(before.frame, [target]), then).reindex(now[kept]).to_numpy()
        relabelled = int((row_hashes(after.frame, [target])[kept] != was).sum())
    return Difference(
        added=int((~kept).sum()),
        removed=len(then) - int(kept.sum()),
        relabelled=relabelled,
        unchanged=int(kept.sum()) - relabelled,
        shown=tuple(shared),
        added_rows=_texts(after.frame.loc[~kept, shared], SAMPLE_ROWS),
        removed_rows=_texts(before.frame.loc[~then.isin(now), shared], SAMPLE_ROWS),
        columns=tuple(
            ColumnChange(name=name, before=old.get(name), after=new.get(name))
            for name in new | old
            if old.get(name) != new.get(name)
        ),
    )


def _texts(frame: pd.DataFrame, most: int) -> tuple[Row, ...]:
    head = frame.head(min(most, max(3, _MOST_CELLS // max(1, frame.shape[1]))))
    return tuple(
        tuple(None if pd.isna(cell) else spell(cell)[:_LONGEST_CELL] for cell in row)
        for row in head.itertuples(index=False, name=None)
    )


def _summary(column: Column, cells: pd.Series) -> ColumnSummary:
    filled = cells.dropna()
    facts: dict[str, object] = {"missing": len(cells) - len(filled), "distinct": filled.nunique()}
    if column.type is ColumnType.NUMBER:
        filled = filled[filled.abs() < 1e300]
    if len(filled) and column.type in (ColumnType.NUMBER, ColumnType.DATETIME):
        facts |= {"lowest": spell(filled.min()), "highest": spell(filled.max())}
    if len(filled) and column.type is ColumnType.NUMBER:
        facts |= {"mean": filled.mean(), "median": filled.median(), "bars": _histogram(filled)}
    elif column.type is ColumnType.CATEGORY:
        commonest = filled.value_counts().head(_COMMONEST)
        facts["bars"] = [Bar(label=str(label)[:_LONGEST_CELL], count=n) for label, n in commonest.items()]
    return ColumnSummary.model_validate({"name": column.name, "type": column.type, **facts})


def _histogram(numbers: pd.Series) -> list[Bar]:
    edges = np.unique(np.linspace(numbers.min(), numbers.max(), _BINS + 1))
    if len(edges) < 2:
        return [Bar(label=spell(edges[0]), count=len(numbers))]
    counts, _ = np.histogram(numbers, edges)
    return [
        Bar(label=f"{low:.4g} – {high:.4g}", count=count)
        for low, high, count in zip(edges, edges[1:], counts.tolist(), strict=False)
    ]

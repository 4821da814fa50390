"""A dataset's labels as rows for a sink."""

from collections.abc import Sequence

import pandas as pd

from noria_components.tables.masking import MASK
from noria_components.tables.wording import spell
from noria_core.context import Context
from noria_core.database.tables import Dataset
from noria_pipelines.datasets.labels import without_secrets
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content

_LABEL = ["label", "noria_answer"]


def changed_labels(
    context: Context, dataset: Dataset, before: int, after: int, keep: Sequence[str]
) -> pd.DataFrame:
    """The items whose label in version `after` is not what it was in `before`, which may be 0."""
    frame = _labelled(context, dataset, after, keep)
    earlier = _labelled(context, dataset, before, keep) if before else frame[:0]
    labels, were = (one[_LABEL].astype(object) for one in (frame, earlier.reindex(frame.index)))
    changed = frame[(labels.fillna("") != were.fillna("")).any(axis=1)].reset_index()
    changed = changed.assign(noria_version=after)
    return changed.assign(**{name: MASK for name in dataset.sensitive if name in changed})


def _labelled(context: Context, dataset: Dataset, number: int, keep: Sequence[str]) -> pd.DataFrame:
    content = without_secrets(load_content(context, get_version(context, dataset.code, number)), dataset)
    table, items, target = content.table.frame, content.items, dataset.goal["target"]
    names = [name for name in table.columns if name != target and (name in keep or not keep)]
    cells = table.assign(**{name: _text(table[name]) for name in names})[names]
    label = _text(table[target]) if target in table else None
    marks = {f"noria_{name}": items[name] for name in ("item", "answer", "origin", "confidence")}
    return cells.assign(label=label, **marks).set_index("noria_item")


def _text(column: pd.Series) -> pd.Series:
    return column.astype(object).map(spell, na_action="ignore")

"""A dataset version's items as people see them, with their labels."""

import pandas as pd

from noria_components.labels.answers import folded
from noria_components.tables.masking import MASK
from noria_components.tables.schema import (
    ColumnType,
)
from noria_components.tables.wording import spell
from noria_components.training.evaluation import rows_of
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.paging import Page
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.exchange import DatasetItem, ItemSearch
from noria_pipelines.datasets.labels import (
    answers_of,
    label_names,
    without_secrets,
)
from noria_pipelines.labelling.vocabulary import current_names


def items_page(context: Context, version: DatasetVersion, search: ItemSearch) -> Page[DatasetItem]:
    dataset = version.dataset
    content = without_secrets(versions.load_content(context, version), dataset)
    answers, items = answers_of(content, dataset), content.items
    if search.label:
        names = _called(context, content, dataset, search.label)
        items = items[
            items["item"].isin([k for k, marks in answers.items() if any(m.label in names for m in marks)])
        ]
    if search.item:
        items = items[items["item"] == search.item]
    shown = items.iloc[(search.page - 1) * search.page_size :][: search.page_size]
    rows = zip(rows_of(shown), cells_shown(dataset, content.table.frame.loc[shown.index]), strict=True)
    found = [
        DatasetItem(
            **{name: one[name] for name in ("item", "split", "origin", "confidence")},
            cells=cells,
            answer=answers.get(one["item"]),
        )
        for one, cells in rows
    ]
    return Page(items=found, total=len(items), page=search.page, page_size=search.page_size)


def _called(context: Context, content: Content, dataset: Dataset, wanted: str) -> set[str]:
    """The version's names for a label that is given by one of them, its code or its name in the catalogue."""
    now = current_names(context, content.codes.values())
    codes = {name: content.codes.get(name, name) for name in label_names(content, dataset)}
    return {
        name
        for name, code in codes.items()
        if folded(wanted) in map(folded, (name, code, now.get(code, name)))
    }


def cells_shown(dataset: Dataset, frame: pd.DataFrame) -> list[dict[str, str]]:
    return [
        {
            name: MASK if name in dataset.sensitive else "" if cell is None else spell(cell)
            for name, cell in row.items()
        }
        for row in rows_of(frame.drop(columns=dataset.goal["target"] or [], errors="ignore"))
    ]


def only_text(content: Content) -> str | None:
    texts = [column.name for column in content.table.columns if column.type is ColumnType.TEXT]
    return texts[0] if len(texts) == 1 else None

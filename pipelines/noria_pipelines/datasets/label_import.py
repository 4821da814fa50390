"""From a set of labelled items, in one of the formats, to a dataset version."""

import csv
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from noria_components.labels.answers import Mark, Shape, only_class
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.reading import read_set
from noria_components.labels.media import holds_media
from noria_components.tables.reading import read_table
from noria_components.tables.schema import (
    REGRESSION,
    TEXT_CLASSIFICATION,
    ColumnType,
    Goal,
    Problem,
    ReadOptions,
)
from noria_components.tables.wording import spell, warning
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.names import code_of
from noria_core.states import Origin
from noria_pipelines.datasets import media, uploads, versions
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.exchange import LabelImport
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.ingestion import ingest_table
from noria_pipelines.datasets.items import cells_shown, only_text
from noria_pipelines.datasets.labels import (
    add_labelled_version,
)
from noria_pipelines.datasets.lookup import find_dataset, get_own_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.runs.admission import admit_to_storage


def import_set(context: Context, name: str, asked: LabelImport) -> tuple[DatasetVersion, tuple[Problem, ...]]:
    source, dataset = uploads.entry_of(context, asked.upload), find_dataset(context, name)
    draft = Dataset(code=code_of(name), name=name[:100])
    if dataset.holds == Holds.MEDIA if dataset else holds_media(source):
        version = media.ingest_media(
            context,
            draft,
            source,
            asked.read_options(),
            Goal(target=asked.target),
            append=True,
            form=asked.format,
        )
        return version, versions.load_content(context, version).table.problems
    if dataset:
        require_table(dataset)
    with versions.scratch(context) as scratch:
        target = asked.target or (dataset.goal["target"] if dataset else None)
        found = read_set(source, scratch, format=asked.format, options=asked.read_options(), target=target)
        if not any(one.answer is not None for one in found.items):
            raise Refusal(f"{source.name} holds no labels.")
        found = replace(found, items=list(map(_trimmed, found.items)))
        found = _with_numbers(found, dataset, asked, scratch / f"{source.name}.csv")
        if dataset is None:
            _store_rows(context, draft, found, scratch / f"{draft.code}.csv")
    return _label_rows(context, name, found, source.name, asked.target, in_order=dataset is None)


def _trimmed(one: LabelledItem) -> LabelledItem:
    """A dataset's cells have no space around them, and spans move with their text."""
    text = one.cells.get(one.text_column or "", "")
    if not one.answer or text == (kept := text.strip()):
        return one
    lead, marks = text.index(kept), []
    for mark in one.answer:
        if mark.shape is not Shape.SPAN:
            marks.append(mark)
            continue
        start, end = (min(max(int(point) - lead, 0), len(kept)) for point in mark.points)
        if start < end:
            marks.append(mark.model_copy(update={"points": (start, end), "text": kept[start:end]}))
    return replace(one, answer=tuple(marks), cells={**one.cells, str(one.text_column): kept})


def _with_numbers(found: LabelSet, dataset: Dataset | None, asked: LabelImport, file: Path) -> LabelSet:
    """A user's table does not say whether its labels are quantities. They are read as any target is."""
    goal = Goal(**dataset.goal) if dataset else Goal()
    classes = [only_class(one.answer) for one in found.items]
    is_open = goal.target is None and all(
        not one.item and (name or not one.answer) for one, name in zip(found.items, classes, strict=True)
    )
    if not (any(classes) and (is_open or goal.kind == REGRESSION)):
        return found
    target = asked.target or goal.target or "label"
    _write_csv(file, [[f"{target} row", target], *([str(at), one or ""] for at, one in enumerate(classes))])
    options = ReadOptions(sep=",", na=asked.na, decimal=asked.decimal)
    values = read_table(file, options, Goal(target=target, kind=goal.kind)).frame[target]
    if values.dtype.kind != "f":
        return found
    items = [
        replace(one, answer=None if pd.isna(value) else (Mark(shape=Shape.NUMBER, points=(value,)),))
        if name
        else one
        for one, name, value in zip(found.items, classes, values, strict=True)
    ]
    return replace(found, items=items, labels={})


def _write_csv(file: Path, rows: list[list[str]]) -> None:
    with file.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)


def _store_rows(context: Context, draft: Dataset, found: LabelSet, file: Path) -> None:
    names = list(dict.fromkeys(name for one in found.items for name in one.cells))
    if not names:
        raise Refusal(f'There is no dataset "{draft.name}", and the file holds labels alone.')
    _write_csv(file, [names, *([one.cells.get(name, "") for name in names] for one in found.items)])
    types = {one.text_column: ColumnType.TEXT for one in found.items if one.text_column}
    ingest_table(context, draft, file, ReadOptions(sep=",", types=types), Goal(), admit_to_storage)


def _label_rows(
    context: Context, name: str, found: LabelSet, source: str, header: str | None, *, in_order: bool
) -> tuple[DatasetVersion, tuple[Problem, ...]]:
    with context.lock(f"dataset.{code_of(name)}"):
        latest = get_own_version(context, name)
        dataset, content = latest.dataset, versions.load_content(context, latest)
        names, codes = media.names_for(context, found, content, dataset)
        labels, shapes = media.labels_in(found, names)
        in_order = in_order and len(found.items) == len(content.items)
        rows = [[item] for item in content.items["item"]] if in_order else _matches(dataset, content, found)
        tests = set(content.items["item"][content.items["split"] == "test"])
        by_item = {
            item: label
            for items, label in zip(rows, labels, strict=True)
            for item in items
            if label and not (item in tests and label.origin != Origin.FILE)
        }
        if not by_item:
            raise Refusal(f'No label in {source} belongs to a row of "{dataset.code}".')
        content = Content(content.table, content.items, codes)
        kind = (
            TEXT_CLASSIFICATION
            if len(content.table.columns) == 1 and only_text(content) and shapes == {Shape.CLASS}
            else None
        )
        version = add_labelled_version(context, latest, content, by_item, shapes, source, kind, header)
    strays = sum(label is not None and not items for items, label in zip(rows, labels, strict=True))
    return version, (
        *found.problems,
        *([warning(f"Labels that belong to no row are left out: {strays:,}.")] if strays else ()),
    )


def _matches(dataset: Dataset, content: Content, found: LabelSet) -> list[list[str]]:
    """By Noria's id, or else every row that has the same cells in the columns which both have."""
    ids, rows = set(content.items["item"]), cells_shown(dataset, content.table.frame)
    shared = [name for name in rows[0] if name in found.items[0].cells and name not in dataset.sensitive]
    by_cells: dict[tuple[str, ...], list[str]] = {}
    for item, cells in zip(content.items["item"], rows, strict=True) if shared else ():
        by_cells.setdefault(tuple(cells[name] for name in shared), []).append(item)
    numbers = {column.name for column in content.table.columns if column.type is ColumnType.NUMBER}
    return [
        [str(one.item)]
        if one.item in ids
        else by_cells.get(tuple(_as_stored(one.cells.get(name, ""), name in numbers) for name in shared), [])
        for one in found.items
    ]


def _as_stored(cell: str, is_number: bool) -> str:
    if is_number:
        with suppress(ValueError):
            return spell(float(cell))
    return cell.strip()

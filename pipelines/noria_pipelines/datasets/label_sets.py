"""Between a dataset version and the sets of labelled items that formats read and write."""

import csv
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from noria_components.labels.answers import Mark, Shape, folded, only_class
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.reading import read_set
from noria_components.labels.formats.writing import write_set
from noria_components.labels.media import holds_media
from noria_components.labels.media_table import COLUMNS
from noria_components.tables.masking import MASK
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
from noria_components.training.evaluation import rows_of
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.files import staged_folder
from noria_core.names import code_of
from noria_core.paging import Page
from noria_core.states import Origin
from noria_pipelines.datasets import media, uploads, versions
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.exchange import DatasetItem, ItemSearch, LabelExport, LabelImport
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.ingestion import ingest_table
from noria_pipelines.datasets.labels import (
    add_labelled_version,
    answers_of,
    is_span_of,
    label_names,
    without_secrets,
)
from noria_pipelines.datasets.lookup import find_dataset, get_own_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.labelling.vocabulary import current_names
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


def export_set(context: Context, version: DatasetVersion, asked: LabelExport, folder: Path) -> None:
    dataset = version.dataset
    content = without_secrets(versions.load_content(context, version), dataset)
    items = _labelled_items(context, dataset, content)
    labels = {name: content.codes.get(name) for name in label_names(content, dataset)}
    found = LabelSet([one for one in items if one.answer is not None or not asked.labelled], labels)
    with staged_folder(folder) as draft, versions.scratch(context) as files:
        if losses := write_set(
            found, asked.format, files, target=dataset.goal["target"] or content.new_target()
        ):
            (files / "LOSSES.md").write_text("".join(f"- {loss}\n" for loss in losses), encoding="utf-8")
        shutil.make_archive(str(draft / f"{dataset.code}-v{version.number}-{asked.format}"), "zip", files)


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
    rows = zip(rows_of(shown), _cells(dataset, content.table.frame.loc[shown.index]), strict=True)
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


def _cells(dataset: Dataset, frame: pd.DataFrame) -> list[dict[str, str]]:
    return [
        {
            name: MASK if name in dataset.sensitive else "" if cell is None else spell(cell)
            for name, cell in row.items()
        }
        for row in rows_of(frame.drop(columns=dataset.goal["target"] or [], errors="ignore"))
    ]


def _labelled_items(context: Context, dataset: Dataset, content: Content) -> list[LabelledItem]:
    answers, frame, is_media = answers_of(content, dataset), content.table.frame, dataset.holds == Holds.MEDIA
    files = media.media_of(context, dataset, frame) if is_media else [None] * len(frame)
    rows = _cells(dataset, frame.drop(columns=list(COLUMNS)) if is_media else frame)
    items = []
    for one, file, cells in zip(rows_of(content.items), files, rows, strict=True):
        answer = answers.get(one["item"])
        spans = [mark for mark in answer or () if mark.shape is Shape.SPAN]
        fitting = (name for name, text in cells.items() if all(is_span_of(mark, text) for mark in spans))
        column = next(fitting, None) if spans else _only_text(content)
        answer = None if spans and column is None else answer
        items.append(LabelledItem(answer, one["item"], file, cells, column, one["origin"], one["confidence"]))
    return items


def _only_text(content: Content) -> str | None:
    texts = [column.name for column in content.table.columns if column.type is ColumnType.TEXT]
    return texts[0] if len(texts) == 1 else None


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
            if len(content.table.columns) == 1 and _only_text(content) and shapes == {Shape.CLASS}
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
    ids, rows = set(content.items["item"]), _cells(dataset, content.table.frame)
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

"""From a dataset version to a set of labelled items, in one of the formats."""

import shutil
from pathlib import Path

from noria_components.labels.answers import Shape
from noria_components.labels.exchange import LabelledItem, LabelSet
from noria_components.labels.formats.writing import write_set
from noria_components.labels.media_table import COLUMNS
from noria_components.training.evaluation import rows_of
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.files import staged_folder
from noria_pipelines.datasets import media, versions
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.exchange import LabelExport
from noria_pipelines.datasets.items import cells_shown, only_text
from noria_pipelines.datasets.labels import (
    answers_of,
    is_span_of,
    label_names,
    without_secrets,
)
from noria_pipelines.datasets.records import Holds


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


def _labelled_items(context: Context, dataset: Dataset, content: Content) -> list[LabelledItem]:
    answers, frame, is_media = answers_of(content, dataset), content.table.frame, dataset.holds == Holds.MEDIA
    files = media.media_of(context, dataset, frame) if is_media else [None] * len(frame)
    rows = cells_shown(dataset, frame.drop(columns=list(COLUMNS)) if is_media else frame)
    items = []
    for one, file, cells in zip(rows_of(content.items), files, rows, strict=True):
        answer = answers.get(one["item"])
        spans = [mark for mark in answer or () if mark.shape is Shape.SPAN]
        fitting = (name for name, text in cells.items() if all(is_span_of(mark, text) for mark in spans))
        column = next(fitting, None) if spans else only_text(content)
        answer = None if spans and column is None else answer
        items.append(LabelledItem(answer, one["item"], file, cells, column, one["origin"], one["confidence"]))
    return items

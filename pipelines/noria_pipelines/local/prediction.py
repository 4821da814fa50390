"""`noria predict`: a model's answers for a file, as lines of a table."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from noria_components.kinds.images import CLASSIFICATION, is_image
from noria_components.labels.media_table import FILE, MD5
from noria_components.runtime import Manifest, load_model
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Column, ColumnType, ReadOptions, Severity
from noria_components.tables.table import Table
from noria_components.tables.wording import listed, require_columns
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal
from noria_pipelines.local.reading import opened_media
from noria_pipelines.market.records import Interface

_ROWS_AT_ONCE = 10_000
Predict = Callable[[list[dict[str, Any]]], list[dict[str, Any]]]

log = logging.getLogger(__name__)


def predict_file(
    folder: Path, data: Path, options: ReadOptions, keep: Sequence[str]
) -> Iterator[list[object]]:
    model = load_model(folder)
    return predict_lines(model.manifest, model.predict, data, options, keep)


def predict_lines(
    interface: Interface | Manifest, predict: Predict, data: Path, options: ReadOptions, keep: Sequence[str]
) -> Iterator[list[object]]:
    """The header, then a line for each row or image. A bad row is refused before any line is given."""
    if [column.type for column in interface.inputs] != [CLASSIFICATION.input_type]:
        return _table_lines(interface, predict, data, options, keep)
    if keep:
        raise Refusal("--keep is for tables. Each answer of this model names its file.")
    return _image_lines(interface.classes, predict, data, options)


def _image_lines(
    classes: Sequence[str], predict: Predict, data: Path, options: ReadOptions
) -> Iterator[list[object]]:
    with opened_media(data, options) as read:
        frame = read.table.frame
        images, others = frame[is_image(frame)], frame[FILE][~is_image(frame)].tolist()
        if images.empty:
            raise Refusal(f"{read.table.name} holds no images. Give an image, or a zip or folder of them.")
        for problem in read.table.problems:
            if problem.severity is not Severity.NOTE:
                log.warning("warning: %s", problem.message)
        if others:
            log.warning("warning: Left out, since they are not images: %s.", listed(others))
        answers = list(_answers(predict, pd.DataFrame({FILE: [read.files[md5] for md5 in images[MD5]]})))
    yield [FILE, "prediction", *(f"probability:{label}" for label in classes)]
    for name, answer in zip(images[FILE], answers, strict=True):
        yield [name, *answer]


def _table_lines(
    interface: Interface | Manifest, predict: Predict, data: Path, options: ReadOptions, keep: Sequence[str]
) -> Iterator[list[object]]:
    inputs, classes = interface.inputs, interface.classes
    options = options.model_copy(update={"na": (*interface.na, *options.na)})
    typed = {column.name: column.type for column in inputs}
    # With explicit types, a cell that does not fit is refused with its line.
    strict = options.model_copy(update={"types": typed | options.types})
    table = read_table(data, strict, known=[*inputs, *_as_typed(keep, typed)])
    names = [column.name for column in table.columns]
    require_columns(table.name, names, list(typed), "The model needs it.")
    require_columns(table.name, names, keep, "Correct the name given to --keep.")
    kept = table if not typed.keys() & set(keep) else _kept_as_typed(data, options, inputs, keep)
    answers = list(_answers(predict, table.frame[list(typed)]))
    yield [*keep, "prediction", *(f"probability:{label}" for label in classes)]
    for cells, answer in zip(kept.frame[list(keep)].fillna("").to_numpy().tolist(), answers, strict=True):
        yield [*cells, *answer]


def _as_typed(names: Sequence[str], but: dict[str, ColumnType]) -> list[Column]:
    """An id column keeps its cells as they were typed: no zero is lost, and no digit rounded."""
    return [Column(name=name, type=ColumnType.ID) for name in names if name not in but]


def _kept_as_typed(data: Path, options: ReadOptions, inputs: Sequence[Column], keep: Sequence[str]) -> Table:
    others = [column for column in inputs if column.name not in keep]
    return read_table(data, options, known=[*others, *_as_typed(keep, {})])


def _answers(predict: Predict, frame: pd.DataFrame) -> Iterator[list[object]]:
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        for answer in predict(rows_of(frame.iloc[start : start + _ROWS_AT_ONCE])):
            yield (
                [answer["label"], *answer["probabilities"].values()]
                if "label" in answer
                else [answer["value"]]
            )

"""`noria predict`: a model's answers for a file, as lines of a table."""

import csv
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from noria_components.kinds.images import CLASSIFICATION, is_image
from noria_components.labels.media_table import FILE, MD5
from noria_components.runtime import Manifest, load_model
from noria_components.tables.cells import TextTable
from noria_components.tables.reading import read_cells, typed_table
from noria_components.tables.schema import Column, ColumnType, Problem, ReadOptions, Severity
from noria_components.tables.wording import listed, require_columns, warning
from noria_components.training.evaluation import rows_of
from noria_core.errors import Refusal
from noria_pipelines.local.reading import LocalData, opened_media
from noria_pipelines.market.interfaces import Interface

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
    if takes_images(interface, keep):
        with opened_media(data, options) as read:
            names, files, problems = images_in(read)
            for problem in problems:
                log.warning("warning: %s", problem.message)
            lines = list(answered(predict, names, files))
    else:
        options = with_missing(interface, options)
        lines = list(answered(predict, *kept_and_inputs(interface, read_cells(data, options), options, keep)))
    yield header_of(interface, keep)
    yield from lines


def takes_images(interface: Interface | Manifest, keep: Sequence[str] = ()) -> bool:
    found = [column.type for column in interface.inputs] == [CLASSIFICATION.input_type]
    if found and keep:
        raise Refusal("--keep is for tables. Each answer of this model names its file.")
    return found


def header_of(interface: Interface | Manifest, keep: Sequence[str]) -> list[object]:
    first = [FILE] if takes_images(interface) else keep
    return [*first, "prediction", *(f"probability:{label}" for label in interface.classes)]


def images_in(read: LocalData) -> tuple[pd.DataFrame, pd.DataFrame, list[Problem]]:
    """The images' names, the model's inputs, and what is left out."""
    frame = read.table.frame
    images, others = frame[is_image(frame)], frame[FILE][~is_image(frame)].tolist()
    if images.empty:
        raise Refusal(f"{read.table.name} holds no images. Give an image, or a zip or folder of them.")
    problems = [problem for problem in read.table.problems if problem.severity is not Severity.NOTE]
    if others:
        problems.append(warning(f"Left out, since they are not images: {listed(others)}."))
    return images[[FILE]], pd.DataFrame({FILE: [read.files[md5] for md5 in images[MD5]]}), problems


def with_missing(interface: Interface | Manifest, options: ReadOptions) -> ReadOptions:
    """What was a missing value in training is one here."""
    return options.model_copy(update={"na": (*interface.na, *options.na)})


def kept_and_inputs(
    interface: Interface | Manifest, text: TextTable, options: ReadOptions, keep: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns to carry through, as they were typed, and the model's inputs."""
    typed = {column.name: column.type for column in interface.inputs}
    names = [column.name for column in text.columns]
    require_columns(text.name, names, list(typed), "The model needs it.")
    require_columns(text.name, names, keep, "Correct the name given to --keep.")
    # With explicit types, a cell that does not fit is refused with its line.
    strict = options.model_copy(update={"types": typed | options.types})
    # Other columns are not used, so no time goes into finding their types.
    table = kept = typed_table(text, strict, known=[*interface.inputs, *_as_typed(names, typed)])
    if typed.keys() & set(keep):
        kept = typed_table(text, options, known=_as_typed(names, {}))
    return kept.frame[list(keep)], table.frame[list(typed)]


def answered(predict: Predict, kept: pd.DataFrame, inputs: pd.DataFrame) -> Iterator[list[object]]:
    for cells, answer in zip(kept.fillna("").to_numpy().tolist(), _answers(predict, inputs), strict=True):
        yield [*cells, *answer]


def write_lines(
    file: IO[str], header: Sequence[object], lines: Iterable[Sequence[object]], as_json: bool
) -> None:
    """As CSV, or as JSON Lines about files. The header only names the classes, and is not written."""
    if not as_json:
        csv.writer(file, lineterminator="\n").writerows(lines)
        return
    classes = [str(name).removeprefix("probability:") for name in header[2:]]
    for name, label, *shares in lines:
        answer = {"file": name, "label": label, "probabilities": dict(zip(classes, shares, strict=True))}
        file.write(json.dumps(answer, ensure_ascii=False) + "\n")


def _as_typed(names: Sequence[str], but: dict[str, ColumnType]) -> list[Column]:
    """An id column keeps its cells as they were typed: no zero is lost, and no digit rounded."""
    return [Column(name=name, type=ColumnType.ID) for name in names if name not in but]


def _answers(predict: Predict, frame: pd.DataFrame) -> Iterator[list[object]]:
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        for answer in predict(rows_of(frame.iloc[start : start + _ROWS_AT_ONCE])):
            yield (
                [answer["label"], *answer["probabilities"].values()]
                if "label" in answer
                else [answer["value"]]
            )

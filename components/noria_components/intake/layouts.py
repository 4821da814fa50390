"""Which kind a set of files is for. What the files are, and how they are labelled, tells it."""

from collections.abc import Iterable

import pandas as pd

from noria_components.intake.samples import answers_in
from noria_components.labels.answers import Answer, Shape
from noria_components.labels.media_table import TYPE
from noria_components.tables.schema import (
    AUDIO_CLASSIFICATION,
    IMAGE_CLASSIFICATION,
    OBJECT_DETECTION,
    OCR,
)
from noria_components.tables.table import Table

_CLASSIFIERS = {"image": IMAGE_CLASSIFICATION, "audio": AUDIO_CLASSIFICATION}
_KINDS = (IMAGE_CLASSIFICATION, OBJECT_DETECTION, OCR, AUDIO_CLASSIFICATION)


def kind_for(table: Table, items: pd.DataFrame, before: str | None = None) -> str | None:
    """The kind that it had `before` stays, unless the labels are all for others."""
    fitting = _fitting_kinds(table, items)
    if before and (before in fitting or not fitting or before not in _KINDS):
        return before
    return fitting[0] if len(fitting) == 1 else None


def kind_to_label(table: Table, items: pd.DataFrame) -> str | None:
    """Files that have no labels at all are sorted into classes."""
    is_blank = all(answer is None for answer in answers_in(table, items))
    return _CLASSIFIERS.get(table.frame[TYPE].mode()[0]) if is_blank else None


def why_no_kind(table: Table, items: pd.DataFrame) -> str:
    """Why its labels lead to no kind, or not to the one that was named."""
    name, fitting, types = table.name, _fitting_kinds(table, items), set(table.frame[TYPE])
    if len(fitting) == 1:
        return f"The labels of {name} are for {fitting[0]}."
    if AUDIO_CLASSIFICATION in fitting:
        return f"{name} holds labelled images and labelled sounds. Choose with --kind: {', '.join(fitting)}."
    if fitting:
        return f"The labels of {name} fit several kinds. Choose with --kind: {', '.join(fitting)}."
    if types == {"video"}:
        return f"{name} holds videos, which can be labelled and not trained on. Give frames as images."
    pairs = zip(table.frame[TYPE], answers_in(table, items), strict=True)
    return _why_unfit(name, [(medium, answer) for medium, answer in pairs if answer and medium != "video"])


def _why_unfit(name: str, labelled: list[tuple[str, Answer]]) -> str:
    shapes = {(medium, mark.shape) for medium, answer in labelled for mark in answer}
    if not labelled:
        return (
            f"No file in {name} has a label. Put the files in a folder for each class, add a label file, "
            "or have them labelled with --label."
        )
    if ("audio", Shape.TEXT) in shapes:
        return f"The sounds in {name} have transcripts, and no kind learns to transcribe. Give each a class."
    if any(shape is Shape.CLASS for _, shape in shapes):
        return f"The files in {name} have several classes each, and a model gives one. Keep one for each."
    return (
        f"No kind learns from the marks in {name}: {', '.join(sorted({shape for _, shape in shapes}))}.\n"
        "Images need one class, named boxes or text, and sounds one class."
    )


def _fitting_kinds(table: Table, items: pd.DataFrame) -> list[str]:
    pairs = zip(table.frame[TYPE], answers_in(table, items), strict=True)
    found = {kind for medium, answer in pairs if answer for kind in _kinds_of(medium, answer)}
    return [kind for kind in _KINDS if kind in found]


def _kinds_of(medium: str, answer: Answer) -> Iterable[str]:
    if medium in _CLASSIFIERS and sum(mark.shape is Shape.CLASS for mark in answer) == 1:
        yield _CLASSIFIERS[medium]
    for mark in answer if medium == "image" else ():
        is_area = mark.shape in (Shape.BOX, Shape.POLYGON)
        if mark.shape is Shape.TEXT or (is_area and mark.text):
            yield OCR
        elif is_area and mark.label:
            yield OBJECT_DETECTION

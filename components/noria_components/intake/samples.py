"""The labelled files of a media table, as one kind reads them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas as pd

from noria_components.kinds.media import MediaKind
from noria_components.labels.answers import Answer, Mark, Shape, load_answer, of_class
from noria_components.labels.media_table import FILE, HEIGHT, LABEL, MD5, TOO_LONG, TYPE, WIDTH
from noria_components.neural.samples import Sample
from noria_components.tables.table import Table


def samples_of(
    table: Table, items: pd.DataFrame, kind: MediaKind, path_of: Callable[[str], Path]
) -> list[Sample]:
    """In the table's order. `path_of` finds a file by its MD5, as a job's media folder's `joinpath` does."""
    frame, usable = table.frame, is_usable(table, items, kind)
    files = zip(frame[FILE], frame[MD5], frame[WIDTH], frame[HEIGHT], usable, strict=True)
    places = zip(items["item"], items["group"], items["split"], answers_in(table, items), strict=True)
    return [
        Sample(
            item, name, path_of(md5), None if pd.isna(w) else (int(w), int(h)), marks, group, split == "test"
        )
        for (name, md5, w, h, read), (item, group, split, answer) in zip(files, places, strict=True)
        if read and (marks := marks_for(kind, answer)) is not None
    ]


def is_usable(table: Table, items: pd.DataFrame, kind: MediaKind) -> pd.Series:
    """The files that a model of this kind can take, with or without a label."""
    read = is_read(table.frame, kind.reads)
    return read & ~items[TOO_LONG].to_numpy() if TOO_LONG in items else read


def is_read(frame: pd.DataFrame, medium: str) -> pd.Series:
    # The MD5 becomes part of a path, so nothing else may pass for one.
    return (frame[TYPE] == medium) & frame[MD5].astype("str").str.fullmatch("[0-9a-f]{32}")


def answers_in(table: Table, items: pd.DataFrame) -> list[Answer | None]:
    """Each row's marks, of whatever shape. A file that nobody has labelled has None."""
    as_class, rests = cache(of_class), items["answer"] if "answer" in items else [None] * len(items)
    return [
        (*(as_class(label) if isinstance(label, str) else ()), *load_answer(rest))
        if isinstance(rest, str)
        else (as_class(label) if isinstance(label, str) else None)
        for label, rest in zip(table.frame[LABEL], rests, strict=True)
    ]


def marks_for(kind: MediaKind, answer: Answer | None) -> Answer | None:
    """None if the answer does not label the file for this kind."""
    if answer is None:
        return None
    marks = tuple(mark for one in answer if (mark := _as_taken(kind, one)))
    if Shape.CLASS in kind.shapes:
        return marks if len(marks) == 1 else None
    return marks if marks or not answer else None


def _as_taken(kind: MediaKind, mark: Mark) -> Mark | None:
    """A kind that reads needs the text of a place, and any other its label."""
    if not (mark.text is not None if Shape.TEXT in kind.shapes else mark.label):
        return None
    if mark.shape is Shape.POLYGON and Shape.POLYGON not in kind.shapes:
        across, down = mark.points[::2], mark.points[1::2]
        corners = (min(across), min(down), max(across), max(down))
        mark = mark.model_copy(update={"shape": Shape.BOX, "points": corners})
    return mark if mark.shape in kind.shapes else None

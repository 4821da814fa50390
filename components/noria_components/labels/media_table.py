"""A set of media files as a table, so that it is versioned, split and checked like any other."""

import hashlib

import pandas as pd

from noria_components.labels.answers import only_class
from noria_components.labels.exchange import LabelSet, Media
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.table import Table

FILE, MD5, TYPE, WIDTH, HEIGHT, LABEL = "file", "md5", "type", "width", "height", "label"
# Copies of a file share a split, whatever they are called.
KEY = (MD5,)
COLUMNS = (FILE, MD5, TYPE, WIDTH, HEIGHT, LABEL)
# Beside the table, its items have these: see `Media`. The last is an MD5 that all copies of a file share.
LIKENESS, TOO_LONG, COPY_OF = "likeness", "too_long", "copy_of"
# In a job's inputs, this folder holds each file under its MD5.
MEDIA_FOLDER = "media"
_TYPES = {
    FILE: ColumnType.ID,
    MD5: ColumnType.ID,
    TYPE: ColumnType.CATEGORY,
    WIDTH: ColumnType.NUMBER,
    HEIGHT: ColumnType.NUMBER,
    LABEL: ColumnType.CATEGORY,
}


def media_table(found: LabelSet, name: str, group: str | None = None) -> Table:
    """A row for each file. `label` is filled where its answer is one class and nothing else."""
    rows = [
        (media.name, md5_of(media), media.type, *(media.size or (None, None)), only_class(one.answer))
        for one in found.items
        if (media := one.media)
    ]
    frame = pd.DataFrame(rows, columns=list(_TYPES)).astype(
        {column: "float64" if kind is ColumnType.NUMBER else "str" for column, kind in _TYPES.items()}
    )
    if group:
        cells = [one.cells.get(group) or None for one in found.items if one.media]
        frame[group] = pd.Series(cells, dtype="str")
    columns = (
        Column(name=one, type=_TYPES.get(one, ColumnType.CATEGORY), missing=int(frame[one].isna().sum()))
        for one in frame.columns
    )
    return Table(frame, tuple(columns), found.problems, name)


def md5_of(media: Media) -> str:
    """MD5, because DVC's cache is addressed by it."""
    with media.path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()

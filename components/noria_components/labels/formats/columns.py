"""Which columns of a table hold the file, the label and the text, and the items that its rows make."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from noria_components.labels.answers import Answer, Mark, Shape, folded
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats import rows as own
from noria_components.labels.formats.frames import frame_of, reported
from noria_components.labels.formats.rows import Row, as_text, checked
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.labels.media import media_type
from noria_components.labels.results import span_in
from noria_components.tables.wording import printable, require_columns

_FILES = ("file", "filename", "filepath", "path", "image", "imageid", "imagename", "audio", "video", "文件名")
_LABELS = ("label", "labels", "class", "classname", "category", "标签", "类别")
_TRANSCRIPTS = ("text", "transcript", "transcription", "sentence", "caption", "文本")
_SPANS = ("spans", "entities")
_SIDES = ("xmin", "ymin", "xmax", "ymax")
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    """The rows of one file, each with its line."""

    name: str
    columns: Sequence[str]
    rows: Sequence[tuple[int, Row]]

    def column(self, wanted: Iterable[str]) -> str | None:
        plain = {_plain(name): name for name in reversed(self.columns)}
        return next((plain[name] for name in wanted if name in plain), None)


@dataclass(frozen=True)
class _Roles:
    file: str | None
    label: str | None = None
    transcript: str | None = None
    spans: str | None = None
    sides: tuple[str, ...] = ()


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", folded(name))


def is_file_heading(text: str) -> bool:
    return _plain(text) in _FILES


def holds_labels(upload: Upload, sheet: Sheet) -> bool:
    """A table without media counts even without a label column, so that reading it says what is missing."""
    roles = _roles(upload, sheet)
    if roles.file is None:
        return not upload.media
    return own.ITEM in sheet.columns or any((roles.label, roles.transcript, roles.spans, upload.target))


def read_sheets(upload: Upload, sheets: Iterable[Sheet]) -> LabelSet:
    items: list[LabelledItem] = []
    labels: dict[str, str | None] = {}
    for sheet in (sheet for sheet in sheets if holds_labels(upload, sheet)):
        roles = _roles(upload, sheet)
        if upload.known and not roles.file and own.ITEM not in sheet.columns:
            require_columns(printable(sheet.name), sheet.columns, ["file"], "Call the column of files so.")
        if not (roles.label or roles.transcript or roles.spans or own.ITEM in sheet.columns):
            wanted, fix = upload.target or "label", "Name the column of labels with --target."
            require_columns(printable(sheet.name), sheet.columns, [wanted], fix)
        for line, row in sheet.rows:
            with well_formed(f"{sheet.name}, line {line}", "a labelled item"):
                labels |= own.own_codes(row)
                items += _items(upload, sheet, roles, row)
    return LabelSet(items, labels)


def cells_by_file(upload: Upload, sheets: Iterable[Sheet], column: str) -> Iterator[tuple[str, str]]:
    """The filled cells of a column, each with the name of its row's media file."""
    for sheet in sheets:
        file = _file_column(upload, sheet) if column in sheet.columns else None
        for _, row in sheet.rows if file else ():
            media, cell = upload.look_up(as_text(row.get(str(file))), sheet.name), as_text(row.get(column))
            if media and cell.strip():
                yield media.name, cell.strip()


def _roles(upload: Upload, sheet: Sheet) -> _Roles:
    sheet = replace(sheet, columns=[name for name in sheet.columns if name != upload.group])
    file, columns = _file_column(upload, sheet), sheet.columns
    label = upload.target if upload.target in columns else None
    if own.ITEM in columns:
        before = columns[columns.index(own.ITEM) - 1]
        return _Roles(file, label or (None if before in (file, *own.OWN) else before))
    label = label or sheet.column(_LABELS[:1] if upload.target else _LABELS)
    transcript = sheet.column(_TRANSCRIPTS) if file else None
    if label and label == transcript:
        label = None
    elif label:
        transcript = None
    elif file and len(columns) == 2 and not (transcript or upload.target):
        label = next(name for name in columns if name != file)
    sides = tuple(filter(None, (sheet.column([side]) for side in _SIDES)))
    return _Roles(file, label, transcript, sheet.column(_SPANS), sides if len(sides) == 4 else ())


def _file_column(upload: Upload, sheet: Sheet) -> str | None:
    """By its name, or else by its cells. Bare numbers must not pass for file stems by chance."""
    if not upload.has_media:
        return None
    if own.FILE in sheet.columns:
        return own.FILE
    cells = {name: [as_text(row.get(name)) for _, row in sheet.rows[:_SAMPLE_ROWS]] for name in sheet.columns}
    by_suffix = (name for name, texts in cells.items() if any(map(media_type, texts)))
    by_stem = (
        name
        for name, texts in cells.items()
        if len(set(texts)) == len(texts) > 0 and all(upload.look_up(text, sheet.name) for text in texts)
    )
    return sheet.column(_FILES) or next(by_suffix, None) or next(by_stem, None)


def _items(upload: Upload, sheet: Sheet, roles: _Roles, row: Row) -> Iterator[LabelledItem]:
    media = upload.find(as_text(row.get(roles.file)), sheet.name) if roles.file else None
    if roles.file and media is None:
        return
    used = (roles.file, roles.label, roles.spans, *own.OWN)
    cells = {name: as_text(value) for name, value in row.items() if name not in used}
    if own.ITEM in sheet.columns:
        one = LabelledItem(own.own_answer(row, roles.label), media=media, **dict(own.own_identity(row)))
        yield replace(one, cells=cells, text_column=as_text(row.get(own.TEXT)) or None)
    elif media:
        yield LabelledItem(_media_answer(upload, sheet, roles, row, media), media=media)
    else:
        column = sheet.column(_TRANSCRIPTS) or max(cells, key=lambda name: len(cells[name]), default="")
        answer = _answer(roles, row, cells.get(column, ""))
        has_spans = roles.spans or any(mark.shape is Shape.SPAN for mark in answer or ())
        yield LabelledItem(answer, cells=cells, text_column=column if has_spans else None)


def _media_answer(upload: Upload, sheet: Sheet, roles: _Roles, row: Row, media: Media) -> Answer | None:
    if roles.transcript:
        text = as_text(row.get(roles.transcript)).strip()
        return (Mark(shape=Shape.TEXT, text=text),) if text else None
    if roles.sides and any(as_text(row.get(side)).strip() for side in roles.sides):
        size = (float(row.get(sheet.column([side]) or "") or 0) for side in ("width", "height"))
        label = as_text(row.get(roles.label or "")).strip() or None
        return reported(
            upload, media, frame_of(media, *size).box(label, [float(row[one]) for one in roles.sides])
        )
    return _answer(roles, row, None)


def _answer(roles: _Roles, row: Row, text: str | None) -> Answer | None:
    """A label is a class, or a list of classes or spans. An empty list labels the item as empty."""
    values = [_decoded(row.get(name)) for name in (roles.label, roles.spans) if name]
    lists = [value if isinstance(value, list) else [value] for value in values if as_text(value).strip()]
    return checked(tuple(_mark(one, text) for some in lists for one in some)) if lists else None


def _decoded(value: object) -> object:
    """In CSV, a list is JSON inside a cell."""
    return (
        json.loads(value) if isinstance(value, str) and re.match(r'\s*\[\s*([\[{"]|\]\s*$)', value) else value
    )


def _mark(value: Any, text: str | None) -> Mark:
    if not isinstance(value, list | dict):
        return Mark(shape=Shape.CLASS, label=as_text(value).strip())
    span = value if isinstance(value, dict) else dict(zip(("start", "end", "label"), value, strict=True))
    start, end = (float(span[side] if side in span else span[f"{side}_offset"]) for side in ("start", "end"))
    label = as_text(span["label"]).strip()
    if text is None:
        return Mark(shape=Shape.SEGMENT, label=label, points=(start, end))
    if not (points := span_in(int(start), int(end), span.get("text"), text)):
        raise ValueError(f"the span from {start:g} to {end:g} is not inside its text")
    return Mark(shape=Shape.SPAN, label=label, points=points, text=text[int(points[0]) : int(points[1])])

"""Items as the rows that CSV and JSON Lines share. Noria's own columns follow the label's column."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from noria_components.labels.answers import Answer, Mark, Shape, dump_answer, load_answer
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.sidecar import Identity
from noria_components.labels.results import MAX_MASK_PIXELS
from noria_components.tables.wording import spell

Row = Mapping[str, Any]
ITEM, ORIGIN, CONFIDENCE = "noria_item", "noria_origin", "noria_confidence"
FILE, SHAPE, MARKS, CODES, TEXT = (
    "noria_file",
    "noria_shape",
    "noria_marks",
    "noria_codes",
    "noria_text_column",
)
OWN = (ITEM, FILE, SHAPE, MARKS, CODES, TEXT, ORIGIN, CONFIDENCE)


def rows_of(export: Export) -> Iterator[dict[str, Any]]:
    """Cells are text. Marks and codes are left for the format to spell."""
    columns = dict.fromkeys(name for one in export.items for name in one.cells)
    file = next(name for name in ("file", FILE) if name not in (*columns, export.target))
    for one in export.items:
        row: dict[str, Any] = {file: export.place(one)} if one.media else {}
        row |= {name: text for name, text in one.cells.items() if name not in (export.target, *OWN)}
        shape, value = _single(one.answer)
        marks = None if one.answer is None or value else json.loads(dump_answer(one.answer))
        row |= {export.target: value, ITEM: one.item, SHAPE: shape, MARKS: marks}
        row |= {CODES: export.codes_of(one) or None, TEXT: one.text_column}
        yield row | {ORIGIN: one.origin, CONFIDENCE: one.confidence}


def _single(answer: Answer | None) -> tuple[Shape | None, str | None]:
    """An answer that one cell can hold. A class needs no shape."""
    if answer and len(answer) == 1:
        mark = answer[0]
        value = spell(mark.points[0]) if mark.shape is Shape.NUMBER else mark.label or mark.text
        if (
            value
            and mark.shape in (Shape.CLASS, Shape.NUMBER, Shape.TEXT)
            and _mark(mark.shape, value) == mark
        ):
            return None if mark.shape is Shape.CLASS else mark.shape, value
    return None, None


def _mark(shape: str, value: str) -> Mark:
    if shape == Shape.NUMBER:
        return Mark(shape=Shape.NUMBER, points=(float(value),))
    return (
        Mark(shape=Shape.TEXT, text=value)
        if shape == Shape.TEXT
        else Mark(shape=Shape.CLASS, label=value.strip())
    )


def own_codes(row: Row) -> dict[str, str]:
    codes = json.loads(row[CODES]) if isinstance(row.get(CODES), str) and row[CODES] else row.get(CODES)
    return {name: str(code) for name, code in (codes or {}).items()}


def own_answer(row: Row, target: str | None) -> Answer | None:
    value, marks = as_text(row.get(target or "")), row.get(MARKS)
    single = (_mark(row.get(SHAPE) or Shape.CLASS, _restored(value, row)),) if value.strip() else ()
    more = () if marks in (None, "") else load_answer(marks if isinstance(marks, str) else json.dumps(marks))
    return checked((*single, *more)) if single or marks not in (None, "") else None


def _restored(value: str, row: Row) -> str:
    """A spreadsheet saves the class 007 as 7. The row's codes still have the name."""
    names = list(own_codes(row))
    try:
        return names[0] if len(names) == 1 and value.isdigit() and float(names[0]) == int(value) else value
    except ValueError:
        return value


def own_identity(row: Row) -> Identity:
    item, origin, confidence = (as_text(row.get(name)).strip() or None for name in (ITEM, ORIGIN, CONFIDENCE))
    return Identity(
        item=item, origin=origin, confidence=float(confidence.replace(",", ".")) if confidence else None
    )


def checked(answer: Answer) -> Answer:
    """Marks from a file have been through an editor, for all we know."""
    for mark in answer:
        if not all(map(math.isfinite, mark.points)) or not _fits(mark):
            raise ValueError(f"the points of a {mark.shape} mark do not fit its shape")
    return answer


def _fits(mark: Mark) -> bool:
    points, count = mark.points, len(mark.points)
    if mark.shape is Shape.MASK:
        return count > 2 and min(points) >= 0 and sum(points[2:]) == points[0] * points[1] <= MAX_MASK_PIXELS
    if mark.shape in (Shape.BOX, Shape.POLYGON, Shape.POINT) and not all(0 <= part <= 1 for part in points):
        return False
    if mark.shape in (Shape.POLYGON, Shape.TRACK):
        return count >= 6 and count % (2 if mark.shape is Shape.POLYGON else 6) == 0
    return count == {Shape.CLASS: 0, Shape.TEXT: 0, Shape.NUMBER: 1, Shape.BOX: 4}.get(mark.shape, 2)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)

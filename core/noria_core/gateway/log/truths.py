"""Checks true answers against the version that answered, and stores them beside their rows."""

import contextlib
import re
import reprlib
import time
import unicodedata
from collections.abc import Sequence
from typing import Annotated

import orjson
from pydantic import Field, JsonValue, TypeAdapter

from noria_core.errors import Refusal
from noria_core.gateway.log.reading import Head, Reader
from noria_core.gateway.log.records import Form, Receipt, TrueBox, Truth
from noria_core.gateway.log.store import Log

LONGEST_TEXT, LONGEST_CLASS, MOST_BOXES = 10_000, 200, 1000
# Learners work in 32 bits, and square their errors.
LARGEST = 1e18

_WHOLE = re.compile(r"-?[0-9]+(\.0)?")
_BOXES = TypeAdapter[list[TrueBox]](Annotated[list[TrueBox], Field(max_length=MOST_BOXES)])
# The same truth again keeps its time, and a caller replaces only what it has sent itself.
_STORE = """
INSERT INTO truths VALUES (:cursor, :truth, :at, :sender) ON CONFLICT (cursor) DO UPDATE
SET at = CASE WHEN truth = :truth THEN at ELSE :at END, truth = :truth, sender = :sender
WHERE :is_owner OR sender = :sender
"""


def add_truths(log: Log, truths: Sequence[Truth], sender: str | int, new_classes: bool = False) -> Receipt:
    """`sender` is an owner's name, or a subscription, which knows only its own calls. All or nothing."""
    reader, is_owner = Reader(log), isinstance(sender, str)
    heads = {one: reader.head(one) for one in dict.fromkeys(truth.request_id for truth in truths)}
    known = {one: head for one, head in heads.items() if head and (is_owner or head.subscription == sender)}
    checked = [
        (truth.request_id, _checked(truth, known[truth.request_id], new_classes))
        for truth in truths
        if truth.request_id in known
    ]
    name = sender if isinstance(sender, str) else f"subscription {sender}"
    with log.writing():
        shared = {"at": time.time(), "sender": name, "is_owner": is_owner}
        overruled = [one for one, row in checked if not log.db.execute(_STORE, shared | row).rowcount]
    unknown = [one for one in heads if one not in known]
    return Receipt(stored=len(checked) - len(overruled), unknown=unknown, overruled=overruled)


def _checked(truth: Truth, head: Head, new_classes: bool) -> dict[str, object]:
    if (truth.row is None and head.rows > 1) or (truth.row or 0) >= head.rows:
        raise Refusal(f'Call {head.request_id} takes a "row" from 0 to {head.rows - 1}. Nothing was stored.')
    try:
        value = _read(truth.truth, head.form, new_classes)
    except Refusal as fault:
        shown = reprlib.repr(truth.truth)
        raise Refusal(f"The truth {shown} of call {head.request_id} {fault}. Nothing was stored.") from None
    return {"cursor": head.first + (truth.row or 0), "truth": orjson.dumps(value)}


def _read(truth: JsonValue, form: Form, new_classes: bool) -> object:
    """Each takes text too, since a cell of a CSV is nothing else."""
    match form.field:
        case "label":
            return _class(truth, form.classes, new_classes)
        case "value":
            return _number(truth)
        case "boxes":
            return [
                {"label": _class(box.label, form.classes, new_classes), "xyxy": box.xyxy}
                for box in _boxes(truth)
            ]
        case "text" if isinstance(truth, str) and len(truth) <= LONGEST_TEXT:
            return truth
        case "text":
            raise Refusal(f"is not a text of up to {LONGEST_TEXT:,} characters")
    raise Refusal("has no use, since this kind of model has no true answer")


def _class(truth: JsonValue, classes: tuple[str, ...], new_classes: bool) -> str:
    if truth in classes:
        return str(truth)
    if isinstance(truth, str | int | float):
        text = str(truth).strip()
        spellings = {_folded(text)}
        # A column of whole numbers gets decimals from pandas as soon as it has a gap.
        if _WHOLE.fullmatch(text):
            spellings |= {text.removesuffix(".0"), f"{text}.0"}
        if alike := [name for name in classes if _folded(name) in spellings]:
            return text if text in alike else alike[0]
        if new_classes and 0 < len(text) <= LONGEST_CLASS:
            return text
    raise Refusal(f"is none of the model's classes: {', '.join(classes[:20])}" + ", …" * (len(classes) > 20))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _number(truth: JsonValue) -> float:
    if isinstance(truth, str | int | float) and not isinstance(truth, bool):
        with contextlib.suppress(ValueError, OverflowError):
            if abs(number := float(truth)) <= LARGEST:
                return number
    raise Refusal(f"is not a number from -{LARGEST:g} to {LARGEST:g}")


def _boxes(truth: JsonValue) -> list[TrueBox]:
    with contextlib.suppress(ValueError):
        boxes = _BOXES.validate_json(truth) if isinstance(truth, str) else _BOXES.validate_python(truth)
        if all(box.xyxy[0] < box.xyxy[2] and box.xyxy[1] < box.xyxy[3] for box in boxes):
            return boxes
    raise Refusal(
        f'is not a list of up to {MOST_BOXES:,} boxes such as {{"label": "a", "xyxy": [0, 0, 9, 9]}}'
    )

"""One form for every vote, review and label, whichever tool made it."""

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from pydantic import TypeAdapter

from noria_core.records import Record


class Shape(StrEnum):
    """What a mark's `points` hold. Places in a picture are fractions of it as displayed, from 0 to 1."""

    CLASS = "class"  # Nothing.
    NUMBER = "number"  # The number.
    TEXT = "text"  # Nothing: a transcript is in `text`.
    BOX = "box"  # Left, top, right, bottom.
    POLYGON = "polygon"  # x and y of each corner.
    POINT = "point"  # x, y.
    MASK = "mask"  # Width and height in pixels, then row by row the lengths of runs: off, on, off, ...
    SPAN = "span"  # Start and end as Python indexes, with the characters in `text`.
    SEGMENT = "segment"  # Start and end in seconds.
    TRACK = "track"  # For each key frame: its number from 1, a box, and 1 if it moves on to the next, else 0.


class Mark(Record):
    """`label` is a code in votes, and a name in dataset versions and files."""

    shape: Shape
    label: str | None = None
    points: tuple[int | float, ...] = ()
    text: str | None = None
    # Only a screen of the user's own has several controls.
    control: str = ""


# An item that has been looked at and holds nothing has an answer with no marks. One without a label has None.
Answer = tuple[Mark, ...]
_ANSWER = TypeAdapter(Answer)


def of_class(label: str) -> Answer:
    return (Mark(shape=Shape.CLASS, label=label),)


def only_class(answer: Answer | None) -> str | None:
    return answer[0].label if answer and len(answer) == 1 and answer[0].shape is Shape.CLASS else None


def relabelled(answer: Answer, labels: Mapping[str, str]) -> Answer:
    """From codes to names, or back. A label that is not listed stays as it is."""
    return tuple(
        mark.model_copy(update={"label": labels[mark.label]}) if mark.label and mark.label in labels else mark
        for mark in answer
    )


def dump_answer(answer: Answer) -> str:
    return _ANSWER.dump_json(answer, exclude_defaults=True).decode()


def load_answer(text: str) -> Answer:
    return _ANSWER.validate_json(text)


def folded(name: str) -> str:
    """Names that differ only in case, spacing or width name one label."""
    return re.sub(r"[\s\u200b-\u200d\u2060\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())

"""What a training on images or sound shows of its test files. This module imports no pandas."""

from pydantic import Field

from noria_core.records import Record

MOST_SHOWN = 12


class ShownBox(Record):
    label: str
    corners: tuple[float, float, float, float] = Field(description="Left, top, right, bottom, from 0 to 1.")
    score: float | None = Field(None, description="A true box has none.")


class Shown(Record):
    """One test file beside the model's answer. The dataset keeps the file, under its item."""

    item: str
    file: str
    truth: str | None = Field(None, description="Its class or its text.")
    answer: str | None = None
    confidence: float | None = None
    true_boxes: tuple[ShownBox, ...] = ()
    boxes: tuple[ShownBox, ...] = ()


class ClassScore(Record):
    label: str
    boxes: int = Field(description="The true ones among the test images.")
    ap50: float
    ap: float

"""What is found in a window of logged rows. This module imports no NumPy."""

from collections.abc import Collection
from enum import StrEnum
from typing import Self

from pydantic import Field

from noria_components.tables.masking import MASK
from noria_core.records import Record

LEAST_DISTANCE = 0.1
_LIFETIME_RISK = 0.01


def risk_of(number: int) -> float:
    """The chance of a false alarm that a version's nth window may take on drift, and again on accuracy.

    All of them add up to 2%.
    """
    return _LIFETIME_RISK / (number * (number + 1))


class Aspect(StrEnum):
    VALUES = "values"
    GAPS = "gaps"  # All that is judged of an input that always moves.
    UNSEEN = "unseen"
    LENGTH = "length"
    WORDS = "words"
    PIXELS = "pixels"
    SPECTRUM = "spectrum"
    EMBEDDING = "embedding"
    OUTPUT = "output"


class Bar(Record):
    label: str
    usual: float = Field(description="The share of the reference's rows.")
    now: float


class Shift(Record):
    name: str = Field(description="An input, or a part of the answer.")
    aspect: Aspect
    distance: float = Field(description="From 0 to 1: the share of rows that lie elsewhere than usual.")
    p: float = Field(description="The chance of such a distance without any change.")
    drifted: bool = False
    bars: tuple[Bar, ...] = ()


class Violation(Record):
    columns: tuple[str, ...]
    rule: str
    rows: int
    critical: bool


class Findings(Record):
    shifts: tuple[Shift, ...] = Field(description="Those that drifted first, then by distance.")
    unseen: dict[str, int] = Field({}, description="By input, rows with a category that training never saw.")
    violations: tuple[Violation, ...] = ()

    @property
    def drifted(self) -> list[Shift]:
        return [shift for shift in self.shifts if shift.drifted]

    def masked(self, sensitive: Collection[str]) -> Self:
        """Bars and rules quote cells."""
        shifts = [
            one.model_copy(update={"bars": ()}) if one.name in sensitive else one for one in self.shifts
        ]
        violations = [
            one.model_copy(update={"rule": MASK}) if any(name in sensitive for name in one.columns) else one
            for one in self.violations
        ]
        return self.model_copy(update={"shifts": tuple(shifts), "violations": tuple(violations)})


class Errors(Record):
    """Sums over the rows that have truth, so that windows can be added up."""

    rows: int = 0
    error: float = 0
    weight: float = Field(0, description="What the errors are counted among: rows, characters or boxes.")
    error_squares: float = 0
    weight_squares: float = 0
    products: float = 0

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(**{name: value + getattr(other, name) for name, value in self})


class Accuracy(Record):
    metric: str
    value: float = Field(description="On the window's own rows that have truth.")
    tested: float = Field(description="The version's test score.")
    dropped: bool | None = Field(None, description="Null while too little truth has come in.")
    errors: Errors

"""What a training reports on each region. This module imports no NumPy."""

from enum import StrEnum
from typing import Self

from pydantic import Field

from noria_components.tables.masking import MASK
from noria_core.records import Record


class Outcome(StrEnum):
    """In all but the first, the general model answers."""

    OWN = "own"
    NO_BETTER = "no-better"
    SMALL = "small"
    UNTRIED = "untried"


class RegionScore(Record):
    value: str | None = Field(description="Null stands for all the other rows.")
    outcome: Outcome
    train_rows: int
    test_rows: int
    general: float | None = Field(None, description="The general model's score on its validation rows.")
    regional: float | None = Field(None, description="That of its own model, on the same rows.")
    test: float | None = Field(description="Of the answers to its test rows. Null where it is undefined.")


class RegionScores(Record):
    column: str
    metric: str
    regions: tuple[RegionScore, ...] = Field(description="The largest first.")

    def masked(self) -> Self:
        regions = tuple(one.model_copy(update={"value": one.value and MASK}) for one in self.regions)
        return self.model_copy(update={"regions": regions})

"""What goes into an election, and what comes out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noria_components.labels.answers import Answer


class Rule(StrEnum):
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


@dataclass(frozen=True)
class Ballot:
    item: str
    voter: str
    answer: "Answer"


@dataclass(frozen=True)
class Outcome:
    """`answer` is None after a tie. `wanted` is how many more votes to ask for, and 0 once decided."""

    answer: "Answer | None"
    confidence: float
    wanted: int
    unanimous: bool

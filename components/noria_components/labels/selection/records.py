"""What a selection is asked for and what it finds. This module imports neither NumPy nor pandas."""

from noria_components.labels.answers import Answer, Shape
from noria_core.records import Record

MACHINE_ORIGINS = ("model", "rules")


class SelectionSpec(Record):
    kind: str
    target: str
    inputs: tuple[str, ...]
    shape: Shape = Shape.CLASS
    """Of the answers that people give."""
    budget_s: float = 120
    """For training a model of boxes or text, and as much again for looking through candidates."""
    pick: int = 0
    audit: bool = False
    seed: int = 0
    cache: str = "embeddings"
    """The folder of embeddings. A job uses its workspace's, on the node where it runs."""


class Guess(Record):
    answer: Answer
    confidence: float


class Selection(Record):
    """Items go by their ids, and the most suspicious of `suspects` comes first."""

    picks: tuple[str, ...]
    guesses: dict[str, Guess]
    suspects: dict[str, Guess]
    accuracy: float | None
    test_items: int
    trained_on: int

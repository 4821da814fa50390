"""What a selection is asked for and what it finds. This module imports neither NumPy nor pandas."""

from noria_core.records import Record


class SelectionSpec(Record):
    kind: str
    target: str
    inputs: tuple[str, ...]
    pick: int = 0
    audit: bool = False
    seed: int = 0
    cache: str = "embeddings"
    """The folder of embeddings. A job uses its workspace's, on the node where it runs."""


class Guess(Record):
    label: str
    confidence: float


class Selection(Record):
    """Items go by their ids, and the most suspicious of `suspects` comes first."""

    picks: tuple[str, ...]
    guesses: dict[str, Guess]
    suspects: dict[str, Guess]
    accuracy: float | None
    test_items: int
    trained_on: int

"""What the search starts from, whichever kind it is for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from noria_components.algorithms.protocol import Algorithm, Data, Weights
from noria_components.tables.schema import Column
from noria_components.training.preprocessing import Prepared
from noria_components.training.regions import Region

Assemble = Callable[[Sequence[Weights], Sequence[float]], tuple[Sequence[Prepared], Sequence[Weights]]]


@dataclass(frozen=True)
class Plan:
    inputs: Sequence[Column]
    prepared: Sequence[Prepared]
    data: Data
    workers: int  # How many trials run at once.
    deadline: float  # Of the search, by `time.monotonic`.
    members_us: float  # What the members of a blend may cost for one row.
    most_trials: int | None = None
    # Algorithms that take only this plan's features. Any other is found by its entry point.
    algorithms: Mapping[str, Algorithm] = field(default_factory=dict)
    names: Sequence[str] | None = None  # What to search, in place of the kind's algorithms.
    samples: Sequence[int] = ()  # On a large table, the rows that a trial learns from before it gets all.
    warnings: tuple[str, ...] = ()
    # Gives the steps and the weights to write, where the steps depend on the members.
    assemble: Assemble | None = None
    regions: Sequence[Region] = ()
    regions_s: float = 0.0  # Kept for them, after the deadline.


def closing_s(budget_s: float, test_rows: int, row_us: float) -> float:
    """Time kept back to write the model, score it and draw the plots, with a margin for a busy machine."""
    return 1.2 + min(0.03 * budget_s, 5.0) + 1.5e-6 * row_us * test_rows

"""What the search needs of an algorithm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from optuna import Trial

from noria_components.forecasting.origins import Lessons
from noria_components.runtime.forecasting.settings import Format, Layout
from noria_components.training.records import Params


@dataclass(frozen=True)
class Effort:
    seed: int
    threads: int
    rows: int  # The most pairs of a window and a step that one fit may learn from.
    time_is_up: Callable[[], bool]


class Learner(Protocol):
    name: str
    format: Format
    most_trials: int

    def starts(self, layout: Layout) -> Sequence[Params]: ...

    def suggest(self, trial: Trial, layout: Layout) -> Params: ...

    def fit(self, params: Params, lessons: Lessons, effort: Effort) -> bytes:
        """The member's file. When time is up, what has been learned so far."""

"""What a method of optimising is given, and what it does.

A method only makes model folders. The job opens each on every provider, scores and times it, chains
methods, and chooses. It runs them in a process that it can lose, so a method needs no guard against crashes.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime import Model
from noria_components.training.evaluation import rows_of


class Stage(StrEnum):
    RESHAPE = "reshape"  # Another network, or other trees: onnx, prune, distil. It starts from the source.
    ENCODE = "encode"  # The same network, stored otherwise: fuse, fp16, int8. It also follows a reshaping.


@dataclass(frozen=True, eq=False)
class Part:
    """Rows of the data, shuffled, so that the first few are a fair sample. Without data there are none."""

    frame: pd.DataFrame  # The model's input columns, typed. For images and sound, one column of paths.
    # For each row, its class's name or its number, or missing. None if the kind or the data has neither.
    truth: pd.Series | None = None

    def __len__(self) -> int:
        return len(self.frame)

    def rows(self, most: int | None = None) -> list[dict[str, Any]]:
        """As `Model.predict` takes them."""
        return rows_of(self.frame.iloc[:most])


@dataclass(frozen=True, eq=False)
class Task:
    folder: Path  # The model to start from. It is only read.
    model: Model  # The same, loaded on the CPU.
    train: Part  # To calibrate on and to learn from.
    validation: Part  # To stop early on. The job chooses by these, so nothing may be fitted to them.
    options: OptimiseOptions
    scratch: Path  # Empty, and removed afterwards.
    deadline: float  # By `time.monotonic`, for all variants. The job ends a method that overruns the budget.
    seed: int = 0
    providers: tuple[str, ...] = ("cpu",)  # Those that its results will be tried on.

    @property
    def left_s(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


@dataclass(frozen=True)
class Variant:
    folder: Path  # A whole model folder under `Task.scratch`, with the same inputs and answers. It is moved.
    setting: str = ""  # What tells it from the method's other variants, such as "50%".
    providers: tuple[str, ...] | None = None  # Where it may run, if not on all.
    warnings: tuple[str, ...] = ()


class Method(Protocol):
    """A class without arguments, under the entry point group `noria.methods`.

    Users name it by the entry point's name up to a dot, so `distil.tables` and `distil.networks` are both
    `distil`. Its module imports torch and its other heavy libraries late: every job loads every method.
    """

    stage: Stage
    learns: bool  # Whether it trains. Those that do share the budget, and the others should take seconds.

    def obstacle(self, task: Task) -> str | None:
        """None if it applies. Otherwise a sentence that says why not, such as that it needs data. Quick."""

    def variants(self, task: Task) -> Iterator[Variant]:
        """One or a few. A `Refusal` or any other error is listed, and those yielded before it still count."""

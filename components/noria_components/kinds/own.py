"""The parts of a kind that has a training of its own. Importing such a record must stay cheap."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from noria_components.signatures import CUSTOM
from noria_components.tables.schema import Goal, Problem
from noria_components.training.options import Options
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_core.extensions import load_extension

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from noria_components.gating.sheets import Sheet
    from noria_components.runtime import Model
    from noria_components.tables.table import Table
    from noria_components.training.surroundings import Surroundings


class Target(StrEnum):
    NUMBER = "number"
    CLASS = "class"
    OPTIONAL = "optional"  # Classes, in as few rows as the user has, or no column at all.
    NONE = "none"


class Time(StrEnum):
    """Where rows have a time, `Goal.time` is the table's only date column unless the user names one."""

    NEEDED = "needed"
    OPTIONAL = "optional"
    NONE = "none"


@dataclass(frozen=True)
class Checked:
    inputs: tuple[str, ...]
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class OwnKind:
    """The parts get a goal whose columns exist and whose time is filled in, and only options that fit.

    `items` has a row for each of the table's: its `item` id, its `group` and its `split`, train or test.
    """

    name: str
    target: Target
    time: Time
    options: tuple[str, ...]  # The fields of `Options` that it takes.
    metrics: tuple[str, ...]  # What --metric may name.
    algorithms: tuple[str, ...]  # What --algorithm may name.
    # The table has rows. Bad content is an error among the problems, and is not raised. With None, the
    # table is checked as for any kind that predicts one column from the others.
    check: "Callable[[Table, Goal, Options], Checked] | None"
    # Writes under the path, and ends with `Study.finish`.
    train: "Callable[[Table, pd.DataFrame, TrainingSpec, Path, Surroundings], TrainingResult]"
    # The gate calls it for the new model and for its rival, both times with the new one's spec. Rows that
    # the rival learned from are then marked train. A model that cannot be scored is a `Refusal`.
    evaluate: "Callable[[Model, Table, pd.DataFrame, TrainingSpec], Sheet]"
    # Which rows are test rows. By default the latest, or without a time as `counts_copies` says.
    split: "Callable[[Table, Goal], NDArray[np.bool_]] | None" = None
    has_series: bool = True  # Whether, with a time, it takes --series too.

    @property
    def counts_copies(self) -> bool:
        """Without a target, how often a row occurs is what it learns. With one, copies would leak it."""
        return self.target in (Target.NONE, Target.OPTIONAL)


def late(name: str) -> Callable[..., Any]:
    """A part named as "module:function", which is imported when it is first called."""
    return lambda *arguments: resolve_name(name)(*arguments)


@functools.cache
def own_kind(name: str | None) -> OwnKind | None:
    kind = load_extension("kinds", name) if name and name != CUSTOM else None
    return kind if isinstance(kind, OwnKind) else None

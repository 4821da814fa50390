"""The parts of a kind that classifies one text by its pretrained embedding."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from noria_components.embeddings.encoders import Encoder
from noria_components.signatures import CUSTOM
from noria_components.tables.schema import Goal, Problem
from noria_components.tables.table import Table
from noria_components.training.measure import CLASS_METRICS
from noria_core.errors import Refusal
from noria_core.extensions import load_extension


@dataclass(frozen=True)
class Subject:
    """What a model would read in a table. Without a column, a problem says why."""

    column: str | None
    problems: tuple[Problem, ...] = ()
    key: tuple[str, ...] = ()  # Rows that agree in these columns are copies.


@dataclass(frozen=True)
class EmbeddedKind:
    name: str
    find_subject: Callable[[Table, Goal], Subject]
    choose_encoder: Callable[[pd.DataFrame, str], Encoder]
    algorithms: tuple[str, ...] = ("linear",)
    # The fields of `Options` that it takes.
    options: tuple[str, ...] = ("metric", "positive", "top", "class_weights", "threshold", "algorithms")
    metrics: tuple[str, ...] = CLASS_METRICS
    has_classes: bool = True

    @property
    def metric(self) -> str:
        return self.metrics[0]


@functools.cache
def embedded_kind(name: str | None) -> EmbeddedKind | None:
    kind = load_extension("kinds", name) if name and name != CUSTOM else None
    return kind if isinstance(kind, EmbeddedKind) else None


def model_rows(frame: pd.DataFrame, name: str, inputs: Sequence[str]) -> pd.DataFrame:
    """As the runtime takes them: a missing text is an empty one."""
    if embedded_kind(name) is None:
        return frame
    if len(inputs) != 1 or inputs[0] not in frame:
        raise Refusal(f"{name} reads one of the table's columns, and was given {list(inputs)}.")
    return frame.assign(**{inputs[0]: frame[inputs[0]].fillna("")})

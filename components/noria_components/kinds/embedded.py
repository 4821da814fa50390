"""The parts of a kind that classifies one text or file by its pretrained embedding."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from noria_components.embeddings.encoders import Encoder
from noria_components.tables.schema import ColumnType, Goal, Problem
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
    input_type: ColumnType
    find_subject: Callable[[Table, Goal], Subject]
    # From the table, the subject's column and the media folder: each row's text or path, or else null.
    read_items: Callable[[pd.DataFrame, str, Path], pd.Series]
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
    kind = load_extension("kinds", name) if name else None
    return kind if isinstance(kind, EmbeddedKind) else None


def model_rows(
    frame: pd.DataFrame, items: pd.DataFrame, name: str, inputs: Sequence[str], media: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that a model of this kind can read, as the runtime takes them, and their items."""
    if (kind := embedded_kind(name)) is None:
        return frame, items
    if len(inputs) != 1 or inputs[0] not in frame:
        raise Refusal(f"{name} reads one of the table's columns, and was given {list(inputs)}.")
    cells = kind.read_items(frame, inputs[0], media)
    readable = cells.notna().to_numpy()
    return frame.assign(**{inputs[0]: cells})[readable], items[readable]

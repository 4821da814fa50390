"""A set of items and their labels, as the formats read and write it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from noria_components.labels.answers import Answer
from noria_components.tables.schema import Problem


@dataclass(frozen=True)
class Media:
    """An image, a sound or a video. An image's size is as displayed, after its EXIF rotation."""

    name: str  # Its path inside the dataset, with forward slashes.
    path: Path  # Where its bytes are. The file there may have any name.
    type: str  # image, audio or video.
    size: tuple[int, int] | None = None
    # Known only of a file that has just been decoded.
    likeness: str | None = field(default=None, compare=False)  # An image's perceptual hash.
    too_long: bool = field(default=False, compare=False)  # A sound that can be labelled, and no model takes.


@dataclass(frozen=True)
class LabelledItem:
    """A media file, or else a table's row. Marks name their labels by name."""

    answer: Answer | None
    item: str | None = None  # Its permanent id, if the file came from Noria.
    media: Media | None = None
    cells: Mapping[str, str] = field(default_factory=dict)
    text_column: str | None = None  # The cell that spans point into.
    origin: str | None = None
    confidence: float | None = None
    is_test: bool = False  # Whether the user has set it aside for testing.


@dataclass(frozen=True)
class LabelSet:
    items: list[LabelledItem]
    labels: Mapping[str, str | None] = field(default_factory=dict)  # In order, each name with its code.
    problems: tuple[Problem, ...] = ()

"""A labelled file, as the kinds for images and sound get it. It holds a path, and never the content."""

from dataclasses import dataclass
from pathlib import Path

from noria_components.labels.answers import Answer


@dataclass(frozen=True, slots=True)
class Sample:
    item: str
    name: str  # Its path inside the dataset.
    path: Path
    size: tuple[int, int] | None  # An image's width and height, as displayed.
    marks: Answer  # Labels go by name. With none, it was looked at and holds nothing.
    group: str  # Samples of one group stay on one side of every split.
    is_test: bool

"""The texts that people typed, and the lines that a recogniser learns from. This module imports no torch."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from noria_components.detection.truth import size_of
from noria_components.labels.answers import Mark, Shape
from noria_components.neural.samples import Sample
from noria_components.runtime.images import open_image
from noria_components.runtime.ocr.regions import Region, page_text, rows_of

TALLEST_LINE = 48  # No recogniser sees more rows.


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    size: tuple[int, int]
    text: str


def is_page(sample: Sample) -> bool:
    return any(mark.shape is not Shape.TEXT for mark in sample.marks)


def plain(text: str | None) -> str:
    """No image shows how many spaces there are, or how an accent was encoded."""
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def written(sample: Sample) -> list[tuple[Region, str]]:
    """A page's lines, without those that have no text."""
    placed = [mark for mark in sample.marks if mark.shape is not Shape.TEXT and plain(mark.text)]
    return [(_region(mark, size_of(sample)), plain(mark.text)) for mark in placed]


def true_text(sample: Sample) -> str:
    if not is_page(sample):
        return plain(" ".join(mark.text or "" for mark in sample.marks))
    lines = written(sample)
    return page_text(rows_of([region for region, _ in lines]), [text for _, text in lines])


def lines_of(
    samples: Iterable[Sample], pages: bool, folder: Path, tick: Callable[[], None]
) -> Iterator[Line]:
    """A page's lines are cut into the folder, so that training need not decode the page for each."""
    for sample in samples:
        if not pages:
            yield Line(sample.path, size_of(sample), true_text(sample))
            continue
        tick()
        page = open_image(sample.path)
        for number, (region, text) in enumerate(written(sample)):
            line, file = region.cut(page), folder / f"{sample.item}-{number}"
            line.thumbnail((line.width, TALLEST_LINE), Image.Resampling.BILINEAR)
            line.save(file, "PNG", compress_level=1)
            yield Line(file, line.size, text)


def _region(mark: Mark, size: tuple[int, int]) -> Region:
    points = np.reshape(mark.points, (-1, 2)) * size
    return Region.around(points) if mark.shape is Shape.POLYGON else Region.upright(*points.ravel().tolist())

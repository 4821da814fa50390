"""Compares an imported model's answers with its source's, row by row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.answers import Answer

# Of a probability, or as a share of the size of a value.
ROUNDING = 1e-4


@dataclass(frozen=True)
class Comparison:
    differences: NDArray[np.float64]  # For each row, the largest between two of its numbers.
    gaps: NDArray[np.float64]  # The same, as a share of the size of the source's numbers.
    agreeing: NDArray[np.bool_]

    @property
    def inexact(self) -> int:
        """How many rows have another class, or numbers that differ by more than rounding."""
        return int((~self.agreeing | (self.gaps > ROUNDING)).sum())


def compare(source: Sequence[Answer], result: Sequence[Answer]) -> Comparison:
    pairs = list(zip(source, result, strict=True))
    differences, sizes = np.array([_difference(*pair) for pair in pairs]).T
    if "label" in source[0]:
        return Comparison(differences, differences, np.array([a["label"] == b["label"] for a, b in pairs]))
    # A value near 0 is the difference of larger ones, and has their rounding.
    gaps = differences / np.maximum(sizes, max(np.median(sizes), 1e-30))
    return Comparison(differences, gaps, gaps <= ROUNDING)


def _difference(source: Answer, result: Answer) -> tuple[float, float]:
    """The largest difference, and the source's largest number. A text or a length that differs is whole."""
    ours, theirs = (list(_leaves({**one, "label": None})) for one in (source, result))
    size = max((abs(one) for one in ours if isinstance(one, int | float)), default=0.0)
    if len(ours) != len(theirs):
        return size or 1.0, size
    differences = (
        abs(a - b) if isinstance(a, int | float) and isinstance(b, int | float) else (a != b) * (size or 1.0)
        for a, b in zip(ours, theirs, strict=True)
    )
    return max(differences), size


def _leaves(part: object) -> Iterator[object]:
    if isinstance(part, dict | list):
        for inner in [part[key] for key in sorted(part)] if isinstance(part, dict) else part:
            yield from _leaves(inner)
    else:
        yield part

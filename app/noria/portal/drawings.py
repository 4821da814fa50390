"""The shapes that draw a model's answer. Which ones follows from the answer's fields, whatever its kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Answer = dict[str, Any]

COLOURS = 6
_MOST_BARS = 12


@dataclass(frozen=True)
class Bar:
    """Its start and width are percentages of the track."""

    label: str
    value: float
    start: float
    width: float


@dataclass(frozen=True)
class Piece:
    """A stretch of a text that the same spans cover. `ending` holds the labels of those that end with it."""

    text: str
    labels: tuple[str, ...]
    ending: tuple[str, ...]


@dataclass(frozen=True)
class Curve:
    """Points in a square of 100, with y downwards."""

    line: list[tuple[float, float]]
    band: list[tuple[float, float]]
    lowest: float
    highest: float


def probability_bars(probabilities: dict[str, float]) -> list[Bar]:
    ranked = sorted(probabilities.items(), key=lambda entry: -entry[1])
    return [Bar(label, share, 0, 100 * share) for label, share in ranked[:_MOST_BARS]]


def contribution_bars(contributions: dict[str, float], others: str) -> list[Bar]:
    """From the middle, the largest first. The smallest are summed, so that the bars still add up."""
    ranked = sorted(contributions.items(), key=lambda entry: -abs(entry[1]))
    if len(ranked) > _MOST_BARS:
        ranked[_MOST_BARS - 1 :] = [(others, sum(value for _, value in ranked[_MOST_BARS - 1 :]))]
    scale = 50 / (max((abs(value) for _, value in ranked), default=0) or 1)
    return [Bar(name, value, 50 + min(value, 0) * scale, abs(value) * scale) for name, value in ranked]


def score_bars(scores: dict[str, float]) -> list[Bar]:
    """On one scale from 0."""
    scale = 100 / (max(*scores.values(), 0) or 1)
    return [Bar(name, score, 0, max(score, 0) * scale) for name, score in scores.items()]


def place_in(answer: Answer) -> float:
    """Where the value lies in its interval, as a percentage."""
    width: float = answer["upper"] - answer["lower"]
    return float(100 * (answer["value"] - answer["lower"]) / width) if width else 50


def colours_of(labels: Iterable[str]) -> dict[str, int]:
    return {label: at % COLOURS for at, label in enumerate(sorted(set(labels)))}


def pieces_of(text: str, spans: list[Answer]) -> list[Piece]:
    """Offsets count code points, as Python does and a browser does not. Spans may overlap."""
    bounded = [(max(span["start"], 0), min(span["end"], len(text)), span.get("label", "")) for span in spans]
    # The shortest comes last, and gives the colour.
    kept = sorted((span for span in bounded if span[0] < span[1]), key=lambda span: span[0] - span[1])
    cuts = sorted({0, len(text), *(edge for span in kept for edge in span[:2])})
    return [
        Piece(
            text[left:right],
            tuple(label for start, end, label in kept if start <= left and right <= end),
            tuple(label for _, end, label in reversed(kept) if end == right),
        )
        for left, right in pairwise(cuts)
    ]


def curve_of(forecast: list[Answer]) -> Curve:
    """The steps are evenly spaced. One without an interval has a band of no height."""
    values, lower, upper = (
        [step["value"] if step.get(name) is None else step[name] for step in forecast]
        for name in ("value", "lower", "upper")
    )
    lowest, highest = min(*values, *lower), max(*values, *upper)

    def points(heights: list[float]) -> list[tuple[float, float]]:
        levels = [100 * (highest - one) / (highest - lowest) if highest > lowest else 50 for one in heights]
        # A single step is drawn across the whole width.
        levels *= 2 if len(levels) == 1 else 1
        return [(round(100 * at / (len(levels) - 1), 2), round(y, 2)) for at, y in enumerate(levels)]

    return Curve(points(values), points(upper) + points(lower)[::-1], lowest, highest)

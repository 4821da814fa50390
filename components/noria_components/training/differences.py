"""Where a reading differs from the true text. This module imports no NumPy."""

from dataclasses import dataclass
from itertools import groupby, zip_longest

from rapidfuzz.distance import Levenshtein

Pieces = list[tuple[str, bool]]
"""Stretches of a text, and whether each differs."""


@dataclass(frozen=True)
class Line:
    truth: Pieces
    answer: Pieces


def differing_lines(truth: str, answer: str) -> list[Line]:
    """By the fewest edits, which the error rate counts. A line break that only one text has shows as ↵."""
    pairs = [
        pair
        for edit in Levenshtein.opcodes(truth, answer)
        for pair in zip_longest(
            truth[edit.src_start : edit.src_end], answer[edit.dest_start : edit.dest_end], fillvalue=""
        )
    ]
    lines = (list(line) for _, line in groupby(pairs, lambda pair: pair == ("\n", "\n")))
    return [
        Line(_pieces(line, 0), _pieces(line, 1)) for line in lines if any(true != read for true, read in line)
    ]


def error_rate(truth: str, answer: str) -> float:
    return Levenshtein.distance(truth, answer) / max(len(truth), 1)


def _pieces(pairs: list[tuple[str, str]], side: int) -> Pieces:
    return [
        (text.replace("\n", "↵"), differs)
        for differs, stretch in groupby(pairs, lambda pair: pair[0] != pair[1])
        if (text := "".join(pair[side] for pair in stretch))
    ]

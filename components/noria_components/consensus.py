"""Settling several people's votes on an item into one label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Settled:
    answer: str
    confidence: float


def by_majority(votes: Sequence[str]) -> Settled | None:
    """The class with the most votes, and its share of them. A tie settles nothing."""
    ranked = Counter(votes).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    return Settled(ranked[0][0], ranked[0][1] / len(votes))


def by_median(votes: Sequence[str]) -> Settled | None:
    """The middle number, and the share of votes within a tenth of it."""
    if not votes:
        return None
    numbers = [float(vote) for vote in votes]
    middle = median(numbers)
    near = sum(abs(number - middle) <= abs(middle) / 10 for number in numbers)
    return Settled(repr(middle), near / len(numbers))

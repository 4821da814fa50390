"""Whether two answers are the same, and how far a team agrees beyond chance."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from noria_components.labels.answers import Answer, Mark, Shape, folded
from noria_components.labels.election.ballots import by_item, fields_of, marks_in
from noria_components.labels.election.geometry import USUAL_OVERLAP, overlap
from noria_components.labels.election.records import Ballot

_MAX_PAIRS = 10_000
_T = TypeVar("_T")


def agree(a: Answer, b: Answer) -> bool:
    """Whether each mark has a counterpart of its own, with its label and text, in about its place."""
    return len(a) == len(b) and _best_pairing(a, b, _same) == len(a)


def alpha(ballots: Sequence[Ballot], *, multiple: Collection[str] = ()) -> float | None:
    """Krippendorff's alpha. None when no item has two votes, or when all votes are alike."""
    units = [list(votes.values()) for votes in by_item(ballots).values() if len(votes) > 1]
    answers = [answer for unit in units for answer in unit]
    fields = fields_of(answers)
    if not fields:
        return None
    (control, shape), *others = fields
    if not others and shape is Shape.CLASS and control not in multiple:
        observed, expected = _exactly([[_labels(answer) for answer in unit] for unit in units], _nominal)
    elif not others and shape is Shape.NUMBER and all(len(answer) == 1 for answer in answers):
        observed, expected = _exactly([[answer[0].points[0] for answer in unit] for unit in units], _interval)
    else:
        observed, expected = _by_distance(units, lambda a, b: _distance(a, b, multiple))
    return 1 - observed / expected if expected else None


def _same(a: Mark, b: Mark) -> float:
    return float(_comparable(a, b) and _wording(a) == _wording(b) and overlap(a, b) >= USUAL_OVERLAP)


def _likeness(a: Mark, b: Mark) -> float:
    if not _comparable(a, b):
        return 0.0
    return overlap(a, b) * Levenshtein.normalized_similarity(_wording(a), _wording(b))


def _comparable(a: Mark, b: Mark) -> bool:
    return a.label == b.label and a.shape is b.shape and a.control == b.control


def _wording(mark: Mark) -> str:
    """A span's text follows from its place."""
    return folded(mark.text) if mark.text and mark.shape is not Shape.SPAN else ""


def _best_pairing(a: Answer, b: Answer, score: Callable[[Mark, Mark], float]) -> float:
    if len(a) <= 1 or len(b) <= 1:
        return max([score(one, other) for one in a for other in b], default=0.0)
    scores = np.array([[score(one, other) for other in b] for one in a])
    return float(scores[linear_sum_assignment(scores, maximize=True)].sum())


def _labels(classes: Answer) -> Hashable:
    return frozenset(mark.label for mark in classes)


def _distance(a: Answer, b: Answer, multiple: Collection[str]) -> float:
    """From 0 to 1: the mean over the controls and shapes that either answer uses."""
    distances = []
    for control, shape in fields_of([a, b]):
        ours, theirs = marks_in(a, (control, shape)), marks_in(b, (control, shape))
        if shape is Shape.CLASS and control not in multiple:
            distances.append(float(_labels(ours) != _labels(theirs)))
        else:
            shared = _best_pairing(ours, theirs, _likeness)
            distances.append(1 - shared / (len(ours) + len(theirs) - shared))
    return fmean(distances or [0])


def _nominal(values: Sequence[Hashable]) -> float:
    """The mean distance between two of the values."""
    size = len(values)
    return (size**2 - sum(count**2 for count in Counter(values).values())) / (size * (size - 1))


def _interval(values: Sequence[float]) -> float:
    # Measured from the first value, so that equal values give exactly 0.
    offsets = [value - values[0] for value in values]
    mean = fmean(offsets)
    return 2 * sum((offset - mean) ** 2 for offset in offsets) / (len(values) - 1)


def _exactly(units: Sequence[Sequence[_T]], spread: Callable[[Sequence[_T]], float]) -> tuple[float, float]:
    """The disagreement within items, and across all of them."""
    observed = fmean(map(spread, units), [len(unit) for unit in units])
    return observed, spread([value for unit in units for value in unit])


def _by_distance(
    units: Sequence[Sequence[Answer]], distance: Callable[[Answer, Answer], float]
) -> tuple[float, float]:
    chance = random.Random(0)

    def spread(answers: Sequence[Answer], most: int = _MAX_PAIRS) -> float:
        if len(answers) * (len(answers) - 1) <= 2 * most:
            return fmean(distance(a, b) for a, b in combinations(answers, 2))
        return fmean(distance(*chance.sample(answers, 2)) for _ in range(most))

    sample = chance.sample(units, min(len(units), _MAX_PAIRS))
    within = [spread(unit, _MAX_PAIRS // len(sample)) for unit in sample]
    observed = fmean(within, [len(unit) for unit in sample])
    return observed, spread([answer for unit in units for answer in unit])

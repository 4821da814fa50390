"""Blends trials greedily on their validation scores, within a bound on the cost of answering one row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from noria_components.algorithms.protocol import Data, Fit
from noria_components.training.records import Params

_PER_ALGORITHM = 6
_STEPS = 12
_MOST_MEMBERS = 6
_MOST_SCORES = 100_000


@dataclass(frozen=True)
class Candidate:
    """A complete trial."""

    number: int
    algorithm: str
    params: Params
    loss: float
    fit: Fit


@dataclass(frozen=True)
class Ensemble:
    members: list[Candidate]  # The heaviest first.
    weights: list[float]
    loss: float


def choose_ensemble(candidates: Sequence[Candidate], data: Data, bound_us: float) -> Ensemble:
    """The best trial is allowed whatever it costs. Others join it, and may repeat, while the bound holds."""
    pool = shortlist(candidates)
    stride = 1 + pool[0].fit.scores.size // _MOST_SCORES
    rows, scores = data.held_out[::stride], [candidate.fit.scores[::stride] for candidate in pool]
    picks, total = Counter([0]), scores[0]
    best_loss, best_picks = data.loss(total, rows), picks.copy()
    for size in range(2, _STEPS + 1):
        room_us = bound_us - sum(pool[index].fit.weights.cost_us for index in picks)
        allowed = [
            index
            for index, candidate in enumerate(pool)
            if index in picks or (len(picks) < _MOST_MEMBERS and candidate.fit.weights.cost_us <= room_us)
        ]
        loss, index = min((data.loss((total + scores[index]) / size, rows), index) for index in allowed)
        picks[index] += 1
        total = total + scores[index]
        if loss < best_loss * (1 - 1e-5):
            best_loss, best_picks = loss, picks.copy()
    members = [pool[index] for index, _ in best_picks.most_common()]
    weights = [count / best_picks.total() for _, count in best_picks.most_common()]
    blend = np.average([member.fit.scores for member in members], axis=0, weights=weights)
    return Ensemble(members, weights, data.loss(blend, data.held_out))


def shortlist(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each algorithm's best few: a longer list would mostly fit the validation rows' noise."""
    ranked = sorted(candidates, key=lambda candidate: candidate.loss)
    taken: Counter[str] = Counter()
    best = []
    for candidate in ranked:
        taken[candidate.algorithm] += 1
        if taken[candidate.algorithm] <= _PER_ALGORITHM:
            best.append(candidate)
    return best

"""Blends trials greedily on their validation scores, within a bound on the cost of answering one row."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from noria_components.algorithms.protocol import Data, Fit, Rows, Weights
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Params

_PER_ALGORITHM = 6
_STEPS = 12
_MOST_MEMBERS = 8
_FEWEST_ROWS, _MOST_ROWS, _MOST_SCORES = 4000, 32_000, 200_000

Loss = Callable[[Data, Matrix, Rows], float]


@dataclass(frozen=True)
class Candidate:
    """A trial with a score."""

    number: int
    algorithm: str
    params: Params
    loss: float
    fit: Fit

    @property
    def cost_us(self) -> float:
        return self.fit.weights.cost_us


@dataclass(frozen=True)
class Ensemble:
    members: list[Candidate]  # The heaviest first.
    weights: list[float]

    @property
    def scores(self) -> Matrix:
        blend: Matrix = np.average([member.fit.scores for member in self.members], 0, self.weights)
        return blend

    @property
    def fitted(self) -> Sequence[Weights]:
        return [member.fit.weights for member in self.members]

    def refitted(self, fitted: Sequence[Weights]) -> "Ensemble":
        """The validation scores stay those of the folds."""
        pairs = zip(self.members, fitted, strict=True)
        return replace(self, members=[replace(one, fit=replace(one.fit, weights=new)) for one, new in pairs])


def choose_ensemble(
    candidates: Sequence[Candidate], data: Data, loss: Loss, bound_us: float, strict: bool
) -> Ensemble:
    """The best trial is first: if `strict`, the best within the bound. Others join while it holds."""
    pool = shortlist(candidates)
    if strict:
        pool = [one for one in pool if one.cost_us <= bound_us] or [min(pool, key=lambda one: one.cost_us)]
    held_out, outputs = pool[0].fit.scores.shape
    stride = 1 + held_out // min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_SCORES // outputs))
    rows, scores = data.held_out[::stride], [candidate.fit.scores[::stride] for candidate in pool]

    def judged(blend: Matrix) -> float:
        return loss(data, blend, rows)

    picks, total = Counter([0]), scores[0]
    best_loss, best_picks = judged(total), picks.copy()
    for size in range(2, _STEPS + 1):
        room_us = bound_us - sum(pool[index].cost_us for index in picks)
        allowed = [
            index
            for index, candidate in enumerate(pool)
            if index in picks or (len(picks) < _MOST_MEMBERS and candidate.cost_us <= room_us)
        ]
        found, index = min((judged((total + scores[index]) / size), index) for index in allowed)
        picks[index] += 1
        total = total + scores[index]
        if found < best_loss - 1e-5 * abs(best_loss):
            best_loss, best_picks = found, picks.copy()
    members = [pool[index] for index, _ in best_picks.most_common()]
    return Ensemble(members, [count / best_picks.total() for _, count in best_picks.most_common()])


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

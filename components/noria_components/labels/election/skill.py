"""Dawid and Skene's model of how voters err, fitted together with the answers.

Each rate is drawn towards a broader one until it has evidence of its own: a voter's confusions towards
their accuracy, that towards the crowd's, and the crowd's towards a default. No question counts towards
the rates that weigh it, so a vote cannot vouch for itself.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from noria_components.labels.election.questions import Candidates, Floats, Ints, Sheet, summed

_DEFAULT_ACCURACY = 0.85
# How many votes the default is worth, and how many any other broader rate is.
_DEFAULT_VOTES = 10
_PRIOR_VOTES = 5
# Errors gather on a few look-alikes. Only a model with confusions learns which; the others assume this many.
_LOOK_ALIKES = 3
_ABOVE_CHANCE = 0.02
_MAX_STEPS = 50
_TOLERANCE = 1e-3


class Detail(Enum):
    """What is estimated: one accuracy for all, one for each voter, or also each voter's confusions."""

    CROWD = auto()
    VOTERS = auto()
    CONFUSIONS = auto()


@dataclass(frozen=True)
class Evidence:
    """Log odds, up to a constant, of each candidate and of each question's other choices together."""

    candidates: Floats
    others: Floats

    def shares(self, running: Candidates, discount: Floats | float = 1.0) -> Floats:
        top = np.maximum(np.maximum.reduceat(self.candidates, running.first), self.others)
        scale = np.broadcast_to(discount, top.shape)
        odds = np.exp((self.candidates - top[running.question]) / scale[running.question])
        total = summed(running.question, odds) + np.exp((self.others - top) / scale)
        shares: Floats = odds / total[running.question]
        return shares


class Crowd:
    def __init__(self, sheet: Sheet, running: Candidates, detail: Detail) -> None:
        self.sheet, self.running, self.detail = sheet, running, detail
        self.confusions = _Confusions(sheet, running) if detail is Detail.CONFUSIONS else None
        rivals = max(len(sheet.choices) - 1, 1)
        self.rivals = rivals if self.confusions else min(rivals, _LOOK_ALIKES)
        self.hit = running.of_vote[running.pair_vote] == running.pair_candidate
        self.counted = sheet.checkable[sheet.question].astype(np.float64)

    def fit(self) -> tuple[Evidence, Floats]:
        """The evidence on each question, and each voter's weight."""
        running = self.running
        belief = self._anchored(running.votes / self.sheet.turnout[running.question])
        for _ in range(_MAX_STEPS):
            evidence = self._evidence(belief)
            belief, before = self._anchored(evidence.shares(running)), belief
            if np.abs(belief - before).max() < _TOLERANCE:
                break
        accuracy = self._accuracy(belief)
        weights = summed(self.sheet.voter, np.log(accuracy * self.rivals / (1 - accuracy)))
        return evidence, (weights / np.bincount(self.sheet.voter)).round(9)

    def _anchored(self, belief: Floats) -> Floats:
        truth = self.sheet.truth[self.running.question]
        return np.where(truth >= 0, truth == self.running.choice, belief)

    def _accuracy(self, belief: Floats) -> Floats:
        """Of the voter behind each vote."""
        question, voter, counted = self.sheet.question, self.sheet.voter, self.counted
        right = belief[self.running.of_vote] * counted
        all_right = right.sum() - summed(question, right)
        all_counted = counted.sum() - summed(question, counted)
        accuracy = _drawn(all_right, all_counted, _DEFAULT_ACCURACY, _DEFAULT_VOTES)[question]
        if self.detail is not Detail.CROWD:
            accuracy = _drawn(_rest(voter, right), _rest(voter, counted), accuracy)
        return np.maximum(accuracy, 1 / (self.rivals + 1) + _ABOVE_CHANCE)

    def _evidence(self, belief: Floats) -> Evidence:
        sheet, running = self.sheet, self.running
        accuracy = self._accuracy(belief)
        if self.confusions:
            counted = belief * sheet.checkable[running.question]
            likelihood = self.confusions.likelihood(counted, accuracy[running.pair_vote], self.hit)
            usual = _rest(running.choice, counted)
            elsewhere = counted.sum() - summed(running.question, counted)
            prior = (usual + _PRIOR_VOTES) / (elsewhere[running.question] + _PRIOR_VOTES * (self.rivals + 1))
        else:
            of_pair = accuracy[running.pair_vote]
            likelihood = np.where(self.hit, of_pair, (1 - of_pair) / self.rivals)
            prior = np.full(len(belief), 1 / (self.rivals + 1))
        left = np.maximum(1 - summed(running.question, prior), 1e-300)
        return Evidence(
            summed(running.pair_candidate, np.log(likelihood)) + np.log(prior),
            summed(sheet.question, np.log((1 - accuracy) / self.rivals))
            + np.where(left > 1e-9, np.log(left), -np.inf),
        )


class _Confusions:
    """Only the cells that some vote touches exist, so a thousand classes cost no more than ten."""

    def __init__(self, sheet: Sheet, running: Candidates) -> None:
        vote, self.candidate = running.pair_vote, running.pair_candidate
        width = len(sheet.choices)
        self.rivals = max(width - 1, 1)
        self.truth = running.choice[self.candidate]
        self.row = _numbered(sheet.voter[vote] * width + self.truth)
        self.cell = _numbered(self.row * width + sheet.choice[vote])
        self.crowd_cell = _numbered(self.truth * width + sheet.choice[vote])
        self.alike = running.votes[running.of_vote][vote]
        self.against = sheet.turnout[sheet.question][vote] - running.votes[self.candidate]

    def likelihood(self, belief: Floats, accuracy: Floats, hit: NDArray[np.bool_]) -> Floats:
        """For each pair, the chance of that vote if that candidate is true."""
        mass = belief[self.candidate]
        errors = np.where(hit, 0, mass)
        this_error = summed(self.crowd_cell, errors)[self.crowd_cell] - errors * self.alike
        any_error = summed(self.truth, errors)[self.truth] - mass * self.against
        usual = np.where(hit, accuracy, (1 - accuracy) * _drawn(this_error, any_error, 1 / self.rivals))
        return _drawn(_rest(self.cell, mass), _rest(self.row, mass), usual)


def _numbered(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]


def _rest(groups: Ints, values: Floats) -> Floats:
    """For each value, the sum of the others in its group."""
    return summed(groups, values)[groups] - values


def _drawn(count: Floats, total: Floats, towards: Floats | float, worth: int = _PRIOR_VOTES) -> Floats:
    return (count + worth * towards) / (total + worth)

"""What the gradient boosting libraries share: folds grown in step, early stopping and the refit."""

import math
import re
import time
from abc import ABC, abstractmethod
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from optuna import Trial

from noria_components.algorithms.protocol import Alarm, Data, Fit, Rows, Weights
from noria_components.runtime.manifest import Matrix, Output
from noria_components.training.records import Params
from noria_components.training.sizing import bin_count

# One row through LightGBM's C library, in microseconds: for the call, each tree and each node on the way.
_CALL_US, _TREE_US, _NODE_US = 12.0, 0.016, 0.01
_ROUNDS_PER_LOOK = 10
# With more rows to learn from, a refit needs more rounds.
_REFIT_ROUNDS = 1.1


class Booster(Protocol):
    def grow(self) -> None:
        """Add one round of trees."""

    def raw_scores(self) -> Matrix:
        """The sum of the trees so far, for the held-out rows."""

    def export(self, rounds: int) -> bytes:
        """The first rounds in LightGBM's text format."""


class Boosting(ABC):
    @abstractmethod
    def _booster(self, params: Params, data: Data, rows: Rows, held_out: Rows) -> Booster: ...

    @abstractmethod
    def _depth(self, params: Params) -> float:
        """About how many nodes a row passes in one tree."""

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        # Stopping all folds at one round keeps each from flattering its own held-out rows.
        started = time.monotonic()
        output, held_out = output_of(params, data), data.held_out
        boosters = [self._booster(params, data, data.rest(fold), fold) for fold in data.folds]
        tree_us = _TREE_US + _NODE_US * self._depth(params)
        most = max(1, int((data.member_us - _CALL_US) / tree_us / len(output.offset) / _REFIT_ROUNDS))
        best_loss, best_rounds, rounds = math.inf, 0, 0
        while True:
            rounds += _grow(boosters, min(_ROUNDS_PER_LOOK, most - rounds), time_is_up)
            scores = output.apply(np.vstack([booster.raw_scores() for booster in boosters]))
            loss = data.loss(scores, held_out)
            if not best_rounds or loss < best_loss - 1e-5 * best_loss:
                best_loss, best_rounds, best_scores = loss, rounds, scores
            if rounds >= min(most, 1.15 * best_rounds + 30) or time_is_up():
                break
        fold_s = (time.monotonic() - started) / len(boosters) * best_rounds / rounds
        weights = _weights(boosters[0], best_rounds, output, _REFIT_ROUNDS)
        more_rows = max(1.3, len(data.target) / len(data.rest(data.folds[-1])))
        return Fit(weights, best_scores, best_rounds, more_rows * fold_s)

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        booster = self._booster(params, data, np.arange(len(data.target)), data.folds[0][:1])
        rounds = _grow([booster], round(_REFIT_ROUNDS * fit.rounds), time_is_up)
        # Most of the rounds on every row still beat all of the rounds on one fold's rows.
        return _weights(booster, rounds, fit.weights.output) if rounds >= 0.8 * fit.rounds else fit.weights


def suggest_poisson(trial: Trial, data: Data) -> bool:
    """Counts and amounts often multiply their causes, which trees learn sooner on a log scale."""
    if data.classes or data.absolute or data.target.min() < 0 or not data.target.any():
        return False
    return bool(trial.suggest_categorical("poisson", [True, False]))


def bins_for(data: Data) -> int:
    return bin_count(len(data.target), data.features.size)


def output_of(params: Params, data: Data) -> Output:
    return Output(offset=(math.log(data.target.mean()),), link="exp") if params["poisson"] else data.output()


def labels_and_margins(params: Params, data: Data, rows: Rows) -> tuple[NDArray[Any], Matrix]:
    """Labels on a common scale, so one range of settings suits every target, and the scores to start from."""
    target, output = data.target[rows], data.output()
    if data.classes:
        return target, np.tile(output.offset, (len(rows), 1))
    labels = target / output.offset[0] if params["poisson"] else data.standardised(rows)
    return labels, np.zeros((len(rows), 1))


def _grow(boosters: list[Booster], rounds: int, time_is_up: Alarm) -> int:
    for done in range(1, rounds + 1):
        for booster in boosters:
            booster.grow()
        if time_is_up():
            return done
    return rounds


def _weights(booster: Booster, rounds: int, output: Output, growth: float = 1.0) -> Weights:
    text, trees_us = booster.export(rounds), 0.0
    for line in re.findall(rb"^internal_weight=(.*)$", text, flags=re.MULTILINE):
        # The share of rows that reach each split adds up to the length of the average path.
        reached = [float(weight) for weight in line.split()]
        trees_us += _TREE_US + (_NODE_US * sum(reached) / max(reached) if any(reached) else 0.0)
    return Weights("trees", text, output, _CALL_US + growth * trees_us)

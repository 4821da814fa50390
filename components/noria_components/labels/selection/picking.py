"""Chooses the items whose labels would teach a model most: doubtful ones, unlike each other."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.algorithms.logistic import Floats, Labels

Rows = NDArray[np.intp]

_AXES = 64
_SHORTLIST = 3
_LEAST_EXPLORED = 0.05
_SAMPLE = 4000
_TRIES = 6
_ROWS_AT_ONCE = 1024


def draw_test_items(items: pd.DataFrame, count: int, seed: int) -> tuple[Rows, Rows, np.random.Generator]:
    """The test items' share of `count` picks, the candidates for the rest, and the generator to go on with.

    Test items are drawn at random, or their score would say nothing about the rest.
    """
    free, is_test = items["candidate"].to_numpy(dtype=bool), (items["split"] == "test").to_numpy()
    pool, test = np.flatnonzero(free & ~is_test), np.flatnonzero(free & is_test)
    # With the candidates left in the seed, each round draws afresh.
    random = np.random.default_rng([seed, len(pool), len(test)])
    share = int(count * is_test.mean() + random.random())
    return random.permutation(test)[: max(share, count - len(pool))], pool, random


def coordinates(features: Floats) -> Floats:
    """The items along their main axes, where distances are cheap."""
    centred = (features - features.mean(axis=0)).astype(np.float32)
    reduced: Floats = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -_AXES:]
    return reduced


def pick(
    pool: Floats,
    probabilities: Floats | None,
    known: Floats,
    labels: Labels,
    count: int,
    random: np.random.Generator,
) -> Rows:
    """Rows of `pool`. `known` has the labelled items' coordinates. Before two classes, no model is there."""
    count = min(count, len(pool))
    if probabilities is None:
        return _explore(pool, known, count, random)
    # A model is sure of itself among a class that it has never seen, so doubt alone would not find one.
    share = max(_LEAST_EXPLORED, unseen_share(labels))
    explored = _explore(pool, known, int(count * share + random.random()), random)
    best = np.partition(probabilities, -2, axis=1)
    doubt = 1 - (best[:, -1] - best[:, -2])
    doubt[explored] = -1
    shortlist = np.argsort(-doubt, kind="stable")[: min(_SHORTLIST * count, len(pool) - len(explored))]
    doubtful = _spread(pool[shortlist], doubt[shortlist], count - len(explored))
    return np.concatenate((explored, shortlist[doubtful]))


def unseen_share(labels: Labels) -> float:
    """The chance that the next item is of a new class: about the share of classes that were met once."""
    return float(((np.bincount(labels) == 1).sum() + 1) / (len(labels) + 2))


def _explore(pool: Floats, known: Floats, count: int, random: np.random.Generator) -> Rows:
    """Greedy k-means++, which goes for crowds that are far from every label and passes over lone oddities."""
    sample = random.permutation(len(pool))[: max(_SAMPLE, 2 * count)]
    points, chosen = _Points(pool[sample]), []
    gaps, free = points.gaps_to(known), np.ones(len(sample), dtype=bool)
    for _ in range(count):
        odds = (gaps.astype(np.float64) + 1e-9) * free
        tries = random.choice(len(sample), _TRIES, p=odds / odds.sum())
        outcomes = np.minimum(points.squared_distances(points.at[tries]), gaps)
        best = outcomes.sum(axis=1).argmin()
        gaps, free[tries[best]] = outcomes[best], False
        chosen.append(tries[best])
    return sample[np.array(chosen, dtype=np.intp)]


def _spread(shortlist: Floats, doubt: Floats, count: int) -> Rows:
    """The most doubtful first. Each pick makes those near it less wanted, and its copies not at all."""
    points, chosen = _Points(shortlist), []
    gaps, wanted = points.gaps_to(shortlist[:0]), doubt + 1e-6
    for _ in range(count):
        chosen.append(best := np.argmax(wanted * (gaps + 1e-9) ** 0.25))
        gaps, wanted[best] = np.minimum(gaps, points.squared_distances(shortlist[best, None])[0]), -1
    return np.array(chosen, dtype=np.intp)


class _Points:
    def __init__(self, at: Floats) -> None:
        self.at, self._squares = at, (at**2).sum(axis=1)

    def squared_distances(self, others: Floats) -> Floats:
        """A row for each of `others`."""
        distances: Floats = (others**2).sum(axis=1)[:, None] - 2 * others @ self.at.T + self._squares
        return distances.clip(0)

    def gaps_to(self, others: Floats) -> Floats:
        """Squared, to the nearest of `others`. With none, every gap is as wide as any can be."""
        gaps: Floats = np.full(len(self.at), 4 * self._squares.max(initial=0), dtype=np.float32)
        for start in range(0, len(others), _ROWS_AT_ONCE):
            gaps = np.minimum(gaps, self.squared_distances(others[start : start + _ROWS_AT_ONCE]).min(axis=0))
        return gaps

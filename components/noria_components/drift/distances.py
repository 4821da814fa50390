"""Tests of two samples. Each gives a distance from 0 to 1, as a share of rows, and its p-value."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from noria_components.drift.records import Bar
from noria_components.tables.wording import printable

Values = NDArray[Any]
"""Numbers with NaN for a gap, categories as text with "" for a gap, or a vector in each row."""

_RARE, _EMPTY = "…", "–"
# A category is counted apart from this share up, and where the smaller sample should hold five of it.
_OWN_SHARE, _OWN_ROWS = 0.02, 5
_BARS = 10


def compare(usual: Values, now: Values) -> tuple[float, float]:
    if usual.ndim > 1:
        return _of_numbers(*_told_apart(usual, now))
    return _of_categories(usual, now) if usual.dtype.kind == "U" else _of_numbers(usual, now)


def bars(usual: Values, now: Values) -> tuple[Bar, ...]:
    if usual.ndim > 1:
        return ()
    labels, counts = _categories(usual, now) if usual.dtype.kind == "U" else _bands(usual, now)
    shares = (counts / counts.sum(axis=1, keepdims=True)).round(4)
    return tuple(
        Bar(label=printable(label) or _EMPTY, usual=before, now=after)
        for label, before, after in zip(labels, *shares.tolist(), strict=True)
        if before or after
    )


def _of_numbers(usual: Values, now: Values) -> tuple[float, float]:
    """Kolmogorov and Smirnov's test, with gaps below every number. Ties only make it more careful."""
    first, second = (np.sort(np.where(np.isnan(values), -np.inf, values)) for values in (usual, now))
    both = np.concatenate((first, second))
    apart = first.searchsorted(both, "right") / len(first) - second.searchsorted(both, "right") / len(second)
    distance = float(np.abs(apart).max())
    return distance, float(special.kolmogorov(distance * np.sqrt(len(first) * len(second) / len(both))))


def _of_categories(usual: Values, now: Values) -> tuple[float, float]:
    """The total variation, and the G-test.

    Each category's difference loses its variance first, or chance alone would put many categories far apart.
    """
    _, counts = _categories(usual, now)
    if counts.shape[1] < 2:
        return 0.0, 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    evidence = max(0.0, 2 * special.rel_entr(counts, expected).sum())
    shares, apart = counts.sum(axis=0) / counts.sum(), counts[0] / len(usual) - counts[1] / len(now)
    variances = shares * (1 - shares) * (1 / len(usual) + 1 / len(now))
    distance = np.sqrt((apart**2 - variances).clip(0)).sum() / 2
    return float(distance), float(special.chdtrc(counts.shape[1] - 1, evidence))


def _told_apart(usual: Values, now: Values) -> tuple[Values, Values]:
    """Kernel ridge learns from half of each sample which is which, and scores the other halves."""
    vectors = np.vstack((usual, now)).astype(np.float64)
    is_now = np.arange(len(vectors)) >= len(usual)
    random = np.random.default_rng(0)
    learns = np.concatenate([random.permutation(len(part)) % 2 == 0 for part in (usual, now)])
    vectors -= vectors[learns].mean(axis=0)
    squares = (vectors**2).sum(axis=1)
    apart = squares[:, None] + squares[learns] - 2 * vectors @ vectors[learns].T
    kernel = np.exp(-apart.clip(0) / max(2 * squares[learns].mean(), 1e-12))
    weights = np.linalg.solve(kernel[learns] + np.eye(learns.sum()), is_now[learns] - is_now[learns].mean())
    # Rounded, so that copies of one vector tie.
    scores = (kernel @ weights).round(8)
    return scores[~learns & ~is_now], scores[~learns & is_now]


def _categories(usual: Values, now: Values) -> tuple[list[str], Values]:
    """The commonest first, and a row of counts for each sample."""
    levels, codes, totals = np.unique(np.concatenate((usual, now)), return_inverse=True, return_counts=True)
    least = len(codes) * max(_OWN_SHARE, _OWN_ROWS / min(len(usual), len(now)))
    order = np.argsort(-totals, kind="stable")
    own = order[totals[order] >= least]
    # One rare category is counted apart anyway, so it keeps its name.
    own = order if len(own) == len(order) - 1 else own
    places = np.full(len(levels), len(own))
    places[own] = np.arange(len(own))
    labels = [*levels[own].tolist(), _RARE][: len(levels)]
    parts = np.split(places[codes], [len(usual)])
    return labels, np.array([np.bincount(part, minlength=len(labels)) for part in parts])


def _bands(usual: Values, now: Values) -> tuple[list[str], Values]:
    both = np.concatenate((usual, now))
    filled, steps = both[~np.isnan(both)], np.arange(1, _BARS + 1) / _BARS
    edges = np.unique(np.quantile(filled, steps, method="higher")) if len(filled) else filled
    # NaN sorts after every edge.
    counts = [np.bincount(edges.searchsorted(part), minlength=len(edges) + 1) for part in (usual, now)]
    return [*(f"≤ {edge:.5g}" for edge in edges), ""], np.array(counts)

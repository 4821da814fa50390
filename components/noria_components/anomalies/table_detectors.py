"""Fits the detectors for rows that stand alone, into the arrays that the runtime measures with."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from optuna.trial import BaseTrial
from sklearn.exceptions import ConvergenceWarning

from noria_components.points.patches import LEAST_PATCH, patch_centres
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.points import batches, distances
from noria_components.training.records import Params

STARTS: dict[str, list[Params]] = {
    "mixture": [
        {"components": components, "ridge": 0.01, "worst": worst}
        for components, worst in ((1, False), (1, True), (4, False), (4, True))
    ],
    "neighbours": [{"rows": 16, "count": 2, "local": 0.0}, {"rows": 8, "count": 3, "local": 0.7}],
    "histograms": [{"bins": 24, "power": 3.0}],
    "isolation-forest": [{"rows": 256}],
}
# These learn from the core alone. To the others, anomalies that resemble each other look normal.
GUARDS: dict[str, Params] = {
    name: STARTS[name][0] | {"core": True} for name in ("mixture", "isolation-forest")
}
_CORE_SHARE = 0.9
# A row is as lonely as this share of the reference rows is far from it, and at least so many of them.
_COMPANY, _LEAST_COMPANY, _REFERENCE_ROWS = 0.025, 10, 1000
_MARK_WEIGHT = 0.25
_TREES = 64
_ODD = 2.5
_BLUR = 0.22
_MOST_CENTRES = 500
# Of a Gaussian, which needs several for each of its coordinates.
_ROWS_A_COORDINATE = 4


def core_of(points: Matrix) -> NDArray[np.bool_]:
    """All but the loneliest points, which are in no order. A rare category alone makes none lonely."""
    points = points * np.where(np.isin(points, (0, 1)).all(axis=0), _MARK_WEIGHT, 1)
    reference = points[:_REFERENCE_ROWS]
    rank = min(max(round(_COMPANY * len(reference)), _LEAST_COMPANY), len(reference) - 1)
    # Rounding leaves copies of a row a little apart.
    far = [np.partition(distances(some, reference), rank)[:, rank].round(4) for some in batches(points)]
    loneliness = np.concatenate(far)
    core: NDArray[np.bool_] = loneliness <= np.quantile(loneliness, _CORE_SHARE)
    return core


def _histograms(points: Matrix, trial: BaseTrial, seed: int) -> Arrays:
    bins = trial.suggest_int("bins", 8, 64, log=True)
    # The range has margins, and what lies beyond them is odd by its distance.
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    width = np.where(high - low > 1e-9, high - low, 1.0) / (bins - 5)
    places = ((points - low) / width + 2).round().clip(0, bins - 1).astype(np.intp)
    counts = np.array([np.convolve(np.bincount(one, minlength=bins), [1, 4, 1], "same") for one in places.T])
    surprise = np.log((counts.max(axis=1, keepdims=True) + 1) / (counts + 1))
    power = np.array(trial.suggest_float("power", 1, 6))
    return {"start": low - 2 * width, "width": width, "surprise": surprise, "power": power}


def _mixture(points: Matrix, trial: BaseTrial, seed: int) -> Arrays:
    from sklearn.mixture import GaussianMixture

    room = max(1, len(points) // (_ROWS_A_COORDINATE * points.shape[1] + 4 * LEAST_PATCH))
    count, ridge = (
        min(trial.suggest_int("components", 1, 8), room),
        trial.suggest_float("ridge", 1e-3, 0.3, log=True),
    )
    worst = trial.suggest_categorical("worst", [False, True])
    # To a Gaussian, a level that one row in twenty has would be as rare as one row in 100,000.
    marks = np.isin(points, (0, 1)).mean(axis=0) > 0.5
    points = points + marks * np.random.default_rng(seed).normal(0, _BLUR, points.shape)
    model = GaussianMixture(count, reg_covar=ridge, max_iter=15, tol=0.01, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # The second fit leaves out the least likely rows, so that the anomalies do not widen it.
        likelihoods = model.fit(points).score_samples(points)
        model.fit(points[likelihoods >= np.quantile(likelihoods, 0.02)])
    # A small Gaussian would make a clump of anomalies look normal, and its mean could be one row.
    kept = model.weights_ >= min(max(0.02, LEAST_PATCH / len(points)), model.weights_.max())
    roots, precisions = model.precisions_cholesky_[kept], model.precisions_[kept]
    costs = -2 * np.log(model.weights_[kept])
    if worst:
        roots = precisions / np.sqrt(np.diagonal(precisions, axis1=1, axis2=2))[:, None, :]
    else:
        costs -= 2 * np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    return {
        "means": model.means_[kept],
        "lenses": roots,
        "costs": costs - costs.min(),
        "worst": np.array(worst),
    }


def heeded(mixture: Arrays, anomalies: Matrix, cleared: Matrix, power: float) -> Arrays:
    """Turns a coordinate down as far as the labelled rows that are odd in it proved to be normal."""

    def odd(points: Matrix) -> Matrix:
        errors = np.abs((points - mixture["means"][:, None]) @ mixture["lenses"])
        nearest = (errors**2).sum(axis=2).argmin(axis=0)
        counts: Matrix = (errors[nearest, np.arange(len(points))] > _ODD).sum(axis=0)
        return counts

    trust = (odd(anomalies) + 1) / (odd(anomalies) + odd(cleared) + 2)
    return {**mixture, "lenses": mixture["lenses"] * (trust / trust.max()) ** power}


def _neighbours(points: Matrix, trial: BaseTrial, seed: int) -> Arrays:
    rows = trial.suggest_int("rows", LEAST_PATCH, 100, log=True)
    centres = patch_centres(points, max(rows, len(points) // _MOST_CENTRES))
    count = np.array(trial.suggest_int("count", 1, 10, log=True))
    # Where centres lie close, a smaller distance is odd.
    crowding = np.sort(distances(centres, centres))[:, :6].mean(axis=1) + 0.01
    radii = np.minimum(crowding / np.median(crowding), 2) ** trial.suggest_float("local", 0, 1)
    return {"centres": centres, "radii": radii, "count": count}


def _isolation_forest(points: Matrix, trial: BaseTrial, seed: int) -> Arrays:
    from sklearn.ensemble import IsolationForest

    rows = min(trial.suggest_int("rows", 64, 1024, log=True), len(points))
    trees = [
        one.tree_
        for one in IsolationForest(n_estimators=_TREES, max_samples=rows, random_state=seed).fit(points)
    ]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children, depths = [], []
    for root, tree in zip(roots, trees, strict=True):
        pairs, left = np.column_stack((tree.children_left, tree.children_right)), tree.n_node_samples
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs).ravel())
        # A leaf that holds several rows adds the depth that a random tree would need for them.
        further = np.where(
            left > 2, 2 * (np.log((left - 1).clip(1)) + np.euler_gamma - 1 + 1 / left), left - 1
        )
        depths.append(tree.compute_node_depths() - 1 + further)
    return {
        "roots": roots,
        "children": np.concatenate(children),
        "coordinate": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "cut": np.concatenate([tree.threshold for tree in trees]),
        "depth": np.concatenate(depths),
        "height": np.array(max(tree.max_depth for tree in trees)),
    }


FITS: dict[str, Callable[[Matrix, BaseTrial, int], Arrays]] = {
    "histograms": _histograms,
    "mixture": _mixture,
    "neighbours": _neighbours,
    "isolation-forest": _isolation_forest,
}

"""The detectors for rows that stand alone. Each gives the logarithm of how odd a point is."""

from collections.abc import Callable

import numpy as np

from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.points import batches, distances, times

_FLOOR = 0.05


def _histograms(points: Matrix, arrays: Arrays) -> Matrix:
    """How rare each coordinate is by itself. A higher power listens more to the rarest."""
    surprise = arrays["surprise"]
    places = (points - arrays["start"]) / arrays["width"]
    inside = places.clip(0, surprise.shape[1] - 1)
    each = surprise[np.arange(len(surprise)), inside.round().astype(np.intp)] + np.abs(places - inside)
    measure: Matrix = np.log(_FLOOR + (each ** arrays["power"]).sum(axis=1)) / arrays["power"]
    return measure


def _mixture(points: Matrix, arrays: Arrays) -> Matrix:
    """The distance from the nearest Gaussian: in all coordinates, or the one that the rest explain worst."""
    squares = []
    for mean, lens, cost in zip(arrays["means"], arrays["lenses"], arrays["costs"], strict=True):
        errors = times(points - mean, lens) ** 2
        squares.append(cost + (errors.max(axis=1) if arrays["worst"] else errors.sum(axis=1)))
    measure: Matrix = np.log(_FLOOR + np.min(squares, axis=0)) / 2
    return measure


def _neighbours(points: Matrix, arrays: Arrays) -> Matrix:
    """The mean distance from the nearest centres, each in its own radius."""
    nearest = np.sort(distances(points, arrays["centres"]) / arrays["radii"], axis=1)[:, : arrays["count"]]
    measure: Matrix = np.log(_FLOOR + nearest.mean(axis=1))
    return measure


def _isolation_forest(points: Matrix, arrays: Arrays) -> Matrix:
    """How few random cuts set the point apart. A leaf leads to itself."""
    rows, nodes = np.arange(len(points))[:, None], np.tile(arrays["roots"], (len(points), 1))
    coordinate, cut, children = arrays["coordinate"], arrays["cut"], arrays["children"]
    for _ in range(arrays["height"]):
        nodes = children[2 * nodes + (points[rows, coordinate[nodes]] > cut[nodes])]
    measure: Matrix = -np.log(_FLOOR + arrays["depth"][nodes].mean(axis=1))
    return measure


_DETECTORS: dict[str, Callable[[Matrix, Arrays], Matrix]] = {
    "histograms": _histograms,
    "mixture": _mixture,
    "neighbours": _neighbours,
    "isolation-forest": _isolation_forest,
}


def measure(algorithm: str, points: Matrix, arrays: Arrays) -> Matrix:
    return np.concatenate([np.empty(0), *(_DETECTORS[algorithm](batch, arrays) for batch in batches(points))])

"""Tries whether a graph answers rows in a batch as it does one by one. An open axis does not promise that."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from noria_components.runtime.graphs.feeds import Cells, Feeder
from noria_components.runtime.graphs.ports import Feed, Tensor
from noria_components.runtime.values import InputError
from noria_components.signatures import Encoding

# Of a made-up number, in units of its column's spread. Each is tried in several rows.
_SIZES = (0.1, 1, 3, 10, 100, 1e3, 1e5) * 6
_ROUNDING = 1e-6


def keeps_rows_apart(
    run: Callable[[Feed], Tensor], feeder: Feeder, example: Cells, encodings: Mapping[str, Encoding]
) -> bool:
    rows, alone = [], []
    for row in _varied(example, encodings):
        with suppress(ValueError, InputError):
            alone.append(np.ravel(run(next(feeder.feeds([row])))))
            rows.append(row)
    try:
        expected, found = np.stack(alone), run(feeder.batch(rows))
        # Rows that all get one answer show nothing.
        return len(found) == len(rows) and _same(found, expected) and bool((expected != expected[0]).any())
    except (ValueError, TypeError):
        return False


def _same(found: Tensor, expected: Tensor) -> bool:
    found = np.reshape(found, expected.shape)
    if expected.dtype.kind != "f":
        return np.array_equal(found, expected)
    typical = np.median(np.abs(expected).max(axis=1))
    return bool(np.isfinite(typical)) and np.allclose(found, expected, _ROUNDING, _ROUNDING * typical)


def _varied(example: Cells, encodings: Mapping[str, Encoding]) -> list[Cells]:
    random, usual = np.random.default_rng(0), Encoding()

    def cell(given: object, way: Encoding, size: float) -> object:
        if way.levels:
            return way.levels[random.integers(len(way.levels))]
        if isinstance(given, str):
            return " ".join([given] * random.integers(1, 4))
        # Whole numbers suit every type of input.
        return way.mean + way.std * round(random.exponential(size), 2 if size < 1 else 0)

    return [
        {name: cell(given, encodings.get(name, usual), size) for name, given in example.items()}
        for size in _SIZES
    ]

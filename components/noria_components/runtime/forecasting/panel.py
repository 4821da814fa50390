"""Series of any length in flat arrays. A key holds a series' number and a step, so gaps take no room."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.arrays import load_arrays, save_arrays
from noria_components.runtime.cadence import Integers
from noria_components.runtime.manifest import Matrix

_STEP_BITS = 40
_STEP_ZERO = 1 << (_STEP_BITS - 1)


def keys_of(series: Integers, positions: Integers) -> Integers:
    return (series << _STEP_BITS) + positions + _STEP_ZERO


def series_of(keys: Integers) -> Integers:
    return keys >> _STEP_BITS


def positions_of(keys: Integers) -> Integers:
    return (keys & ((1 << _STEP_BITS) - 1)) - _STEP_ZERO


@dataclass(frozen=True, eq=False)
class Panel:
    keys: Integers  # Rising, and never empty.
    values: Matrix  # NaN where only known inputs are given.
    known: Matrix  # A column for each channel.

    @classmethod
    def merged(cls, keys: Integers, values: Matrix, known: Matrix) -> Self:
        """From entries in any order. Those that share a key are averaged."""
        distinct, places = np.unique(keys, return_inverse=True)
        means = np.empty((len(distinct), 1 + known.shape[1]))
        for number, column in enumerate((values, *known.T)):
            given = ~np.isnan(column)
            counts = np.bincount(places, given)
            means[:, number] = np.bincount(places, np.where(given, column, 0)) / np.where(
                counts, counts, np.nan
            )
        return cls(distinct, means[:, 0].copy(), means[:, 1:].copy())

    @classmethod
    def load(cls, content: bytes) -> Self:
        arrays = load_arrays(content)
        return cls(arrays["strides"].cumsum(), arrays["values"], arrays["known"])

    def save(self) -> bytes:
        strides = np.diff(self.keys, prepend=0)
        return save_arrays(strides=strides, values=self.values, known=self.known)

    def take(self, chosen: NDArray[Any]) -> Self:
        return type(self)(self.keys[chosen], self.values[chosen], self.known[chosen])

    def find(self, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """A place for each key, and whether the key is really there."""
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return places, self.keys[places] == keys

    def values_at(self, keys: Integers) -> Matrix:
        places, found = self.find(keys)
        return np.where(found, self.values[places], np.nan)

    @property
    def observed(self) -> Integers:
        """The keys that have a value."""
        return self.keys[~np.isnan(self.values)]

    @property
    def lasts(self) -> Integers:
        """The key of each series' last value."""
        observed = self.observed
        lasts: Integers = observed[np.append(np.diff(series_of(observed)) > 0, True)]
        return lasts

"""Multi-layer perceptrons in NumPy. A file holds several of one shape, and their answers are averaged."""

from array import array

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.arrays import Arrays, load_arrays
from noria_components.runtime.manifest import Matrix


def expand(features: Matrix, arrays: Arrays) -> NDArray[np.float32]:
    """The first layer's inputs: clipped ramps over numbers, one-hot codes, and flags for missing numbers."""
    ramps = features.take(arrays["ramp_source"], axis=1)
    ramps = np.minimum(np.maximum(ramps, arrays["ramp_low"]), arrays["ramp_high"])
    ramps = (ramps - arrays["ramp_centre"]) * arrays["ramp_slope"]
    missing = np.isnan(ramps)
    ramps[missing] = 0.0
    codes = features.take(arrays["code_source"], axis=1) == arrays["code_value"]
    return np.concatenate((ramps, codes, missing.take(arrays["flagged"], axis=1)), axis=1, dtype=np.float32)


class Network:
    def __init__(self, content: bytes) -> None:
        self._arrays = load_arrays(content)
        depth = sum(name.startswith("weight") for name in self._arrays)
        *self._hidden, self._last = [
            (self._arrays[f"weight{layer}"], self._arrays[f"bias{layer}"]) for layer in range(depth)
        ]

    def __call__(self, features: "array[float]", rows: int) -> list[float]:
        # Each row is a matrix of its own: one product over a whole batch would round differently.
        signal = expand(np.frombuffer(features).reshape(rows, -1), self._arrays)[:, None, None, :]
        for weight, bias in self._hidden:
            signal = signal @ weight + bias
            signal += signal * np.tanh(signal)
        weight, bias = self._last
        totals = np.add.reduce(signal @ weight + bias, (1, 2), np.float64)
        return [total / len(weight) for total in totals.ravel().tolist()]

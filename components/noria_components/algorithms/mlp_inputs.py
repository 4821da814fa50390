"""Plans a network's inputs, and writes them with its layers as the arrays that `runtime.network` reads."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from noria_components.algorithms.protocol import Data, Weights
from noria_components.runtime.arrays import Arrays, save_arrays
from noria_components.runtime.manifest import Matrix

_SAMPLE_ROWS = 50_000
_MOST_CODES = 48
_LARGEST = 1e100  # Keeps squares finite.
# One row through the runtime, in microseconds: for the call, each hidden layer and each weight.
_CALL_US, _LAYER_US, _WEIGHT_US = 22.0, 7.0, 0.00025
_SHARE_OF_COST = 0.8


def plan_inputs(data: Data, bins: int) -> Arrays:
    """A number is standardised, or cut at quantiles into up to `bins` ramps. A category is one-hot."""
    sample = data.features[:: 1 + len(data.features) // _SAMPLE_ROWS]
    ramps: list[tuple[float, ...]] = []
    flagged, codes = [], []
    for feature, count in enumerate(data.codes):
        if count:
            codes += [(feature, code) for code in range(min(count, _MOST_CODES))]
            continue
        missing = np.isnan(sample[:, feature])
        if missing.any():
            flagged.append(len(ramps))
        ramps += [
            (feature, *ramp) for ramp in _ramps(sample[~missing, feature].clip(-_LARGEST, _LARGEST), bins)
        ]
    source, low, high, centre, slope = np.array(ramps).reshape(-1, 5).T.copy()
    code_source, code_value = np.array(codes, dtype=np.intp).reshape(-1, 2).T.copy()
    return {
        "ramp_source": source.astype(np.intp),
        "ramp_low": low,
        "ramp_high": high,
        "ramp_centre": centre,
        "ramp_slope": slope,
        "code_source": code_source,
        "code_value": code_value.astype(np.float64),
        "flagged": np.array(flagged, dtype=np.intp),
    }


def sources_of(plan: Arrays) -> NDArray[np.intp]:
    """The feature behind each input."""
    return np.concatenate((plan["ramp_source"], plan["code_source"], plan["ramp_source"][plan["flagged"]]))


def affordable_weights(data: Data, hidden_layers: int) -> float:
    return (_SHARE_OF_COST * data.member_us - _CALL_US - _LAYER_US * hidden_layers) / _WEIGHT_US


def network_weights(layers: list[NDArray[np.float32]], plan: Arrays, data: Data) -> Weights:
    """`layers` are weights and biases in turn, each stacked for the networks whose mean is the answer."""
    arrays = dict(plan)
    for number, (weight, bias) in enumerate(zip(layers[::2], layers[1::2], strict=True)):
        # The runtime computes x + x tanh(x), which is SiLU of 2x and cannot overflow.
        scale = 1.0 if 2 * number + 2 == len(layers) else 0.5
        arrays |= {f"weight{number}": weight * scale, f"bias{number}": bias * scale}
    cost = _CALL_US + _LAYER_US * (len(layers) // 2 - 1) + _WEIGHT_US * sum(layer.size for layer in layers)
    return Weights("network", save_arrays(**arrays), data.output(), cost)


def _ramps(values: Matrix, bins: int) -> list[tuple[float, float, float, float]]:
    """Each as low, high, centre and slope."""
    if not len(values) or not values.std():
        return [(0.0, 0.0, 0.0, 0.0)]
    if bins == 1:
        # Outliers set neither the scale nor, at serving, the answer.
        low, high = np.quantile(values, [0.001, 0.999])
        inner = values.clip(low, high)
        if not inner.std():
            low, high, inner = values.min(), values.max(), values
        return [(low - inner.std(), high + inner.std(), inner.mean(), 1 / inner.std())]
    # Half of the cuts follow the distinct values, or a column that is mostly zero would get a single ramp.
    steps = np.linspace(0, 1, bins // 2 + 1)
    cuts = np.union1d(*(np.quantile(some, steps, method="nearest") for some in (values, np.unique(values))))
    return [(low, high, values.clip(low, high).mean(), 1 / (high - low)) for low, high in pairwise(cuts)]

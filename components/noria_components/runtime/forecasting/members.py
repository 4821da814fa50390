"""The three forms that a member's weights take. Each turns windows into a value for every step ahead."""

from array import array
from collections.abc import Callable

import numpy as np

from noria_components.runtime.arrays import load_arrays
from noria_components.runtime.forecasting.features import lag_features, patches
from noria_components.runtime.forecasting.settings import Format
from noria_components.runtime.forecasting.windows import Floats, View, Windows
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.trees import Trees

Forecast = Callable[[Windows], Matrix]


class Filter:
    """A weighted sum of the latest values, after the effect of known inputs has been taken out of them.

    Seasonal naive, exponential smoothing, theta and an autoregression differ only in the weights.
    """

    def __init__(self, content: bytes) -> None:
        arrays = load_arrays(content)
        self._weights, self._effects = arrays["weights"], arrays["effects"]
        self._logarithms = bool(arrays["logarithms"])

    def __call__(self, windows: Windows) -> Matrix:
        view, lags, back = windows.view(self._logarithms), len(self._weights), windows.layout.back
        past = view.past[:, -lags:]
        if not self._effects.any():
            return view.restored(past @ self._weights)
        effect = effect_of(windows, view, self._effects)
        return view.restored((past - effect[:, back - lags : back]) @ self._weights + effect[:, back:])


class Boosted:
    def __init__(self, content: bytes) -> None:
        arrays = load_arrays(content)
        self._trees, self._seasonal = Trees(arrays["trees"].tobytes()), bool(arrays["seasonal"])

    def __call__(self, windows: Windows) -> Matrix:
        steps = np.tile(np.arange(windows.layout.ahead), (len(windows.past), 1))
        features, guess = lag_features(windows, steps, self._seasonal)
        corrections = self._trees.raw(array("d", features.astype(np.float64).tobytes()), len(features))
        return windows.view().restored(guess + np.reshape(corrections, steps.shape))


class Recurrent:
    """An LSTM that reads stretches of the history, and answers for all steps at once."""

    def __init__(self, content: bytes) -> None:
        self._arrays = load_arrays(content)

    def __call__(self, windows: Windows) -> Matrix:
        arrays, view = self._arrays, windows.view()
        inputs = patches(windows, *arrays["patches"].tolist())
        state = memory = np.zeros((len(inputs), len(arrays["recurrent"])), dtype=np.float32)
        for entering in (inputs @ arrays["input"] + arrays["bias"]).swapaxes(0, 1):
            admit, keep, new, show = np.split(entering + state @ arrays["recurrent"], 4, axis=1)
            memory = _gate(keep) * memory + _gate(admit) * np.tanh(new)
            state = _gate(show) * np.tanh(memory)
        change = np.hstack((state, inputs[:, -1])) @ arrays["output"] + arrays["offset"]
        effect = windows.known[:, windows.layout.back :] @ arrays["effects"]
        return view.restored(view.past[:, -1:] + change + effect)


def open_member(format: Format, content: bytes) -> Forecast:
    forms: dict[Format, Callable[[bytes], Forecast]] = {"filter": Filter, "trees": Boosted, "lstm": Recurrent}
    return forms[format](content)


def effect_unit(windows: Windows, view: View) -> Matrix:
    """Effects are in the target's unit, or in logarithms. Among many series they follow each one's scale."""
    return np.ones_like(view.scale) if windows.layout.many and view.offset is None else view.scale


def effect_of(windows: Windows, view: View, effects: Floats) -> Matrix:
    return (windows.known @ effects) / effect_unit(windows, view)


def _gate(signal: Floats) -> Floats:
    return np.float32(0.5) + np.float32(0.5) * np.tanh(signal / 2)

"""A sound as a network reads it. The scale is Whisper's, so one spectrogram serves every algorithm."""

import functools
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from noria_components.runtime.sounds import RATE, Samples

Spectrogram = NDArray[np.float32]

BANDS, HOP = 80, 160
MOST_WINDOWS = 8
_SPAN = 400


def windows(samples: Samples, frames: int) -> Spectrogram:
    """Spectrograms of so many frames. A short sound ends in silence, and a long one keeps its loudest."""
    return np.stack([log_mel(part) for part in loudest_parts(samples, frames)])


def loudest_parts(samples: Samples, frames: int) -> list[Samples]:
    length = frames * HOP
    padded = np.pad(samples, (0, max(0, length - len(samples))))
    starts = np.linspace(0, len(padded) - length, math.ceil(len(padded) / length)).astype(int)
    parts = [padded[start : start + length] for start in starts]
    return sorted(parts, key=lambda part: -float(np.square(part).sum()))[:MOST_WINDOWS]


def log_mel(samples: Samples) -> Spectrogram:
    """A row for each band and a column for each 10 ms, from about -1.5 to 1.5, over a range of 80 dB."""
    spans = sliding_window_view(np.pad(samples, _SPAN // 2, mode="reflect"), _SPAN)[::HOP][:-1]
    power = np.abs(np.fft.rfft(spans * np.hanning(_SPAN + 1)[:-1].astype(np.float32))) ** 2
    # BLAS would round differently for each number of threads, so the gateway's answer would differ.
    levels = np.log10(np.maximum(np.einsum("bf,tf->bt", _filters(), power), 1e-10))
    scaled: Spectrogram = (np.maximum(levels, levels.max() - 8) + 4) / 4
    return scaled


@functools.cache
def _filters() -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz and logarithmic above."""
    growth = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(RATE / 2000) / growth, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    hertz = np.fft.rfftfreq(_SPAN, 1 / RATE)
    triangles = sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, one, (0, 2 / np.ptp(one), 0)) for one in triangles], dtype=np.float32)

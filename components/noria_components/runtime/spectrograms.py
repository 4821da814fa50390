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
_GROWTH = math.log(6.4) / 27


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
    filters = mel_filters(RATE, _SPAN, BANDS, 0, RATE / 2)
    return whisper_levels(np.maximum(mel_power(samples, _SPAN, HOP, filters)[:, :-1], 1e-10))


def mel_power(samples: Samples, span: int, hop: int, filters: NDArray[np.float32]) -> Spectrogram:
    """Under Hann windows, each centred on its frame."""
    spans = sliding_window_view(np.pad(samples, span // 2, mode="reflect"), span)[::hop]
    power = np.abs(np.fft.rfft(spans * np.hanning(span + 1)[:-1].astype(np.float32))) ** 2
    # BLAS would round differently for each number of threads, so the gateway's answer would differ.
    bands: Spectrogram = np.einsum("bf,tf->bt", filters, power)
    return bands


def whisper_levels(power: Spectrogram) -> Spectrogram:
    levels = np.log10(power)
    scaled: Spectrogram = (np.maximum(levels, levels.max() - 8) + 4) / 4
    return scaled


@functools.cache
def mel_filters(
    rate: int, span: int, bands: int, lowest: float, highest: float, htk: bool = False
) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale, or of equal height on HTK's."""
    if htk:
        edges = np.geomspace(700 + lowest, 700 + highest, bands + 2) - 700
    else:
        mels = np.linspace(_mel(lowest), _mel(highest), bands + 2)
        edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(_GROWTH * (mels - 15)))
    hertz, triangles = np.fft.rfftfreq(span, 1 / rate), sliding_window_view(edges, 3)
    filters = [np.interp(hertz, one, (0, 1 if htk else 2 / np.ptp(one), 0)) for one in triangles]
    return np.array(filters, dtype=np.float32)


def _mel(hertz: float) -> float:
    """Slaney's scale is linear up to 1 kHz, and logarithmic above."""
    return hertz * 3 / 200 if hertz < 1000 else 15 + math.log(hertz / 1000) / _GROWTH

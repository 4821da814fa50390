"""A sound as a graph's numbers."""

import numpy as np

from noria_components.runtime.graphs.ports import MAX_NUMBERS, Tensor
from noria_components.runtime.sounds import Samples, open_sound
from noria_components.runtime.spectrograms import mel_filters, mel_power, whisper_levels
from noria_components.runtime.values import file_in
from noria_components.signatures import AudioInput, LogMel

# A shorter sound is too short for the first layers of most networks.
_LEAST_SECONDS = 1


def read_audio(way: AudioInput, cell: object) -> Tensor:
    samples = open_sound(file_in(cell, "a sound"), way.rate)
    length = round(way.seconds * way.rate) if way.seconds else max(len(samples), _LEAST_SECONDS * way.rate)
    samples = samples[:length]
    if way.standardise and len(samples):
        samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
    samples = np.pad(samples, (0, length - len(samples)))
    return _log_mel(way.log_mel, samples, way.rate) if way.log_mel else samples


def _log_mel(way: LogMel, samples: Samples, rate: int) -> Tensor:
    if len(samples) // way.hop * max(way.window, way.bands) > MAX_NUMBERS:
        raise ValueError("is too long for this model's spectrogram")
    filters = mel_filters(rate, way.window, way.bands, way.lowest, way.highest or rate / 2, way.mels == "htk")
    power = np.maximum(mel_power(samples, way.window, way.hop, filters), way.floor)
    if way.log == "whisper":
        levels = whisper_levels(power[:, :-1])
    else:
        levels = 10 * np.log10(power) if way.log == "db" else np.log(power)
    scaled: Tensor = (levels - way.mean) / way.std
    return scaled.T if way.time == "first" else scaled

"""The network that is fine-tuned on spectrograms, and how a sound is varied for it."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from optuna.trial import BaseTrial

from noria_components.classifying.frozen import Frozen
from noria_components.classifying.learner import Classifier, Inputs, course_for
from noria_components.classifying.task import Task
from noria_components.embeddings.encoders import SoundEncoder
from noria_components.embeddings.media import sound_encoder
from noria_components.embeddings.networks import Spectrograms
from noria_components.kinds.sounds import SPECTROGRAM
from noria_components.labels.media_table import FILE
from noria_components.neural.candidates import Network
from noria_components.neural.search import Search
from noria_components.neural.weights import Weights
from noria_components.runtime.sounds import Samples, open_sound
from noria_components.runtime.spectrograms import Spectrogram, log_mel, loudest_parts

NETWORK = "resnet18.a1_in1k"
_START = {"learning_rate": 1e-3, "augmentation": 0.5}
_KEPT_BYTES = 256 << 20
# At full strength. The shift and the masks are shares of the window.
_SPEED, _SHIFT, _GAIN_DB, _MASK = 0.2, 0.4, 20.0, 0.25

Parts = Callable[[Path], Samples]


def networks(names: Sequence[str], task: Task, search: Search, frozen: Frozen | None) -> list[Network]:
    frames = sound_encoder([one.path for one in task.learning]).frames
    make = functools.partial(classifier, search.weights(NETWORK), frames, kept_parts(frames), task)
    return [Network(SPECTROGRAM, make, course_for(task), (_START,), most_trials=8)]


def kept_parts(frames: int) -> Parts:
    """Decodes a sound to its windows. The first ones are kept, up to a fixed size."""
    kept: dict[Path, Samples] = {}
    room = _KEPT_BYTES

    def parts(path: Path) -> Samples:
        nonlocal room
        if (found := kept.get(path)) is None:
            found = np.stack(loudest_parts(open_sound(path), frames))
            if found.nbytes <= room:
                kept[path], room = found, room - found.nbytes
        return found

    return parts


def classifier(weights: Weights, frames: int, parts: Parts, task: Task, trial: BaseTrial) -> Classifier:
    rate = trial.suggest_float("learning_rate", 1e-4, 4e-3, log=True)
    strength = trial.suggest_float("augmentation", 0, 1)
    inputs = Inputs(
        SoundEncoder(weights.name, frames).step(FILE),
        lambda path, rng: varied(parts(path), strength, rng),
        lambda path: np.stack([log_mel(part) for part in parts(path)]),
    )
    return Classifier(task, Spectrograms(weights.build(num_classes=0)), inputs, rate, weights.credit)


def varied(parts: Samples, strength: float, rng: np.random.Generator) -> Spectrogram:
    """One window, the louder the likelier: faster or slower, shifted, louder or softer, and partly masked."""
    loudness = parts.std(axis=1, dtype=np.float64) + 1e-9
    part, times = parts[rng.choice(len(parts), p=loudness / loudness.sum())], np.arange(parts.shape[1])
    speed, gain = strength * rng.uniform(-1, 1, 2)
    # A short sound lies at the start of its window, so it moves later more than earlier.
    shift = strength * _SHIFT * rng.uniform(-0.15, 1) * len(times)
    moved = np.interp((times - shift) * (1 + _SPEED * speed), times, part, left=0, right=0)
    levels = log_mel((moved * 10 ** (_GAIN_DB * gain / 20)).astype(np.float32))
    for lines in (levels, levels.T):
        width = round(strength * _MASK * rng.random() * len(lines))
        start = rng.integers(len(lines) - width + 1)
        lines[start : start + width] = levels.min()
    return levels

import io
from functools import cache, partial

import numpy as np
from optuna.trial import FixedTrial
from PIL import Image

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.linear import outputs_of
from noria_components.algorithms.protocol import probabilities_of
from noria_components.classifying import images, sounds
from noria_components.classifying.task import Task
from noria_components.classifying.training import packed
from noria_components.neural.learner import Course
from noria_components.neural.weights import Weights
from noria_components.training.records import TrainingSpec
from tests.components.neural.case import Case, Trainee
from tests.embedded import PITCHES, beep, class_samples

IMAGES, SOUNDS = "image-classification", "audio-classification"
# Heads on frozen vectors, which tests/components/classifying trains.
UNTRAINED = ("linear", "speech-encoder")
SETTINGS = {"learning_rate": 1e-4, "augmentation": 0.0, "mirror": False, "turns": False}


def shade(name, seed):
    pixels = np.random.default_rng(seed).integers(0, 128, (40, 48, 3), dtype=np.uint8)
    Image.fromarray(pixels if name == "dark" else 255 - pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def of_images(name, task):
    architecture = images.ARCHITECTURES[name]
    trial = FixedTrial(SETTINGS | {"side": architecture.sides[0], "stages": "middle"})
    return images.classifier(architecture, Weights(architecture.name), task, trial)


def of_sounds(name, task):
    return sounds.classifier(Weights(sounds.NETWORK), 40, sounds.kept_parts(40), task, FixedTrial(SETTINGS))


def build(kind, name, folder):
    draw, classes, make = (
        (shade, ("dark", "light"), of_images) if kind == IMAGES else (beep, PITCHES, of_sounds)
    )
    samples = class_samples(folder, {one: [draw(one, 1), draw(one, 2)] for one in classes}, group="all")
    spec = TrainingSpec(target="label", kind=kind, inputs=("file",), budget_s=1)
    task, files = Task(samples, spec), [one.path for one in samples]
    learner = make(name, task)
    fitted = cache(learner.fitted)

    for layer in learner.network.modules():
        if hasattr(layer, "running_mean"):
            layer.momentum = 1.0  # One batch is the whole set.

    def pack():
        return packed(fitted(), name, task, spec)

    def answers():
        scores = outputs_of(learner.logits(files)) * fitted().head.output.scale
        shares = probabilities_of(calibrate(fitted().scores, fitted().truth).apply(scores)).tolist()
        return [
            {
                "label": task.classes[np.argmax(row)],
                "probabilities": dict(zip(task.classes, row, strict=True)),
            }
            for row in shares
        ]

    return Trainee(learner, Course(24, checks=12, mixed=False), files, 0.4, pack, answers)


CASES = [
    *(Case(IMAGES, name, partial(build, IMAGES, name)) for name in images.ARCHITECTURES),
    Case(SOUNDS, "spectrogram", partial(build, SOUNDS, "spectrogram")),
]

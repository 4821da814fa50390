"""Made-up JPEG files of 32 by 32 pixels, in a folder for each of ten tints. Only their number is large."""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.scale.steps import Steps, Trial

USUAL, WARMING = 5_000, 50
BUDGET_S = 10
_CLASSES, _SIDE = 10, 32


def write_images(folder: Path, count: int) -> Path:
    chance = np.random.default_rng(count)
    tints = chance.integers(128, size=(_CLASSES, 3), dtype=np.uint8)
    for number in range(count):
        pixels = chance.integers(128, size=(8, 8, 3), dtype=np.uint8) + tints[number % _CLASSES]
        (file := folder / f"tint-{number % _CLASSES}" / f"{number}.jpg").parent.mkdir(
            parents=True, exist_ok=True
        )
        Image.fromarray(pixels).resize((_SIDE, _SIDE)).save(file)
    return folder


def steps(trial: Trial) -> Steps:
    folder = write_images(trial.scratch / trial.name, trial.size)
    yield "upload, check and store", lambda: trial.store(folder)
    yield (
        "run",
        lambda: trial.run(dataset=trial.name, budget=BUDGET_S, algorithms=["resnet"], must_pass=False),
    )

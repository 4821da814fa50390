"""Labels needed to come within 1 point of the fully labelled score: Noria's picking against random.

    python -m benchmarks.picking DATA [--validation]

Settings are chosen with --validation, which scores on a quarter of the training data.
"""

import argparse
import hashlib
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import figure as plotting
from threadpoolctl import threadpool_limits

from benchmarks.figures import Figure, at_most, report
from noria_components.algorithms.logistic import Floats, Labels, fit_head, softmax
from noria_components.embeddings.encoders import COLUMNS, ENGLISH, LAST, THUMBNAILS, Encoder
from noria_components.embeddings.store import encoder_files
from noria_components.embeddings.vectors import Item, embed
from noria_components.labels.selection.picking import coordinates, pick

SEEDS = 5
GAP = 0.01
TARGET = 0.5
FOLDER = Path("build/bench")


@dataclass(frozen=True)
class Case:
    name: str
    features: Floats
    labels: Labels
    is_test: np.ndarray
    batch: int  # Labels in each round.

    def for_validation(self) -> "Case":
        train = ~self.is_test
        held = np.random.default_rng(0).random(train.sum()) < 0.25
        return Case(self.name, self.features[train], self.labels[train], held, self.batch)


@dataclass(frozen=True)
class Outcome:
    """Each curve is the mean accuracy over the seeds after each round, and ends where it is near enough."""

    case: Case
    full: float
    picked: list[float]
    random: list[float]

    def labels(self, curve: list[float]) -> np.ndarray:
        return np.minimum(self.case.batch * np.arange(1, len(curve) + 1), (~self.case.is_test).sum())


def figures(data: Path, validation: bool = False) -> list[Figure]:
    cases = [_banking(data / "text/banking77"), _eurosat(data / "images/eurosat.zip")]
    # The matrices are small, and a second thread would mostly spin.
    with threadpool_limits(1):
        outcomes = [measure(case.for_validation() if validation else case) for case in cases]
    _plot(outcomes, FOLDER / ("picking-validation.png" if validation else "picking.png"))
    return [figure for outcome in outcomes for figure in _figures(outcome)]


def measure(case: Case) -> Outcome:
    pool = np.flatnonzero(~case.is_test)
    full = _accuracy(case, _logits(case, pool))
    picked, random = (_curve(case, pool, full - GAP, picking) for picking in (True, False))
    return Outcome(case, full, picked, random)


def _curve(case: Case, pool: np.ndarray, goal: float, picking: bool) -> list[float]:
    curve = []
    for scores in zip(*(_rounds(case, pool, seed, picking) for seed in range(SEEDS)), strict=True):
        curve.append(float(np.mean(scores)))
        if curve[-1] >= goal:
            break
    return curve


def _rounds(case: Case, pool: np.ndarray, seed: int, picking: bool) -> Iterator[float]:
    """From no labels at all, with the head and the picking of the selection job."""
    random, places = np.random.default_rng(seed), coordinates(case.features)
    known, logits = pool[:0], None
    while len(pool):
        if picking:
            probabilities = None if logits is None else softmax(logits[pool])
            chosen = pick(places[pool], probabilities, places[known], case.labels[known], case.batch, random)
        else:
            chosen = random.permutation(len(pool))[: case.batch]
        known, pool = np.append(known, pool[chosen]), np.delete(pool, chosen)
        logits = _logits(case, known)
        yield _accuracy(case, logits)


def _logits(case: Case, known: np.ndarray) -> Floats:
    return fit_head(case.features[known], case.labels[known], case.labels.max() + 1).logits(case.features)


def _accuracy(case: Case, logits: Floats) -> float:
    return float((logits.argmax(axis=1) == case.labels)[case.is_test].mean())


def _figures(outcome: Outcome) -> list[Figure]:
    name = outcome.case.name
    picked, random = (int(outcome.labels(curve)[-1]) for curve in (outcome.picked, outcome.random))
    return [
        Figure(f"{name}: accuracy with every label", outcome.full),
        Figure(f"{name}: labels to come within 1 point, at random", random),
        Figure(f"{name}: labels to come within 1 point, picked", picked),
        at_most(f"{name}: picked labels over random ones", picked / random, TARGET),
    ]


def _banking(folder: Path) -> Case:
    train, test = (pd.read_csv(folder / f"{part}.csv", keep_default_na=False) for part in ("train", "test"))
    both = pd.concat((train, test))
    vectors, labels = _embed(both["text"].tolist(), ENGLISH), both["category"].factorize()[0]
    return Case("banking77", vectors, labels, np.arange(len(both)) >= len(train), batch=200)


def _eurosat(archive: Path) -> Case:
    with zipfile.ZipFile(archive) as zipped, tempfile.TemporaryDirectory() as scratch:
        names = [Path(name) for name in sorted(zipped.namelist()) if name.endswith(".jpg")]
        files = [_saved(zipped.read(name.as_posix()), Path(scratch)) for name in names]
        vectors = _embed(files, THUMBNAILS)[:, COLUMNS[LAST]]
    labels = pd.Series([name.parent.name for name in names]).factorize()[0]
    is_test = np.array([zlib.crc32(name.name.encode()) % 4 == 0 for name in names])
    return Case("eurosat", vectors, labels, is_test, batch=25)


def _saved(content: bytes, folder: Path) -> Item:
    file = folder / hashlib.md5(content, usedforsecurity=False).hexdigest()
    file.write_bytes(content)
    return file


def _embed(items: list[Item], encoder: Encoder) -> Floats:
    return embed(items, encoder.step("item"), encoder_files(encoder), FOLDER / "embeddings")


def _plot(outcomes: list[Outcome], file: Path) -> None:
    drawing = plotting.Figure(figsize=(9, 3.4), dpi=90, layout="constrained")
    for axes, outcome in zip(drawing.subplots(1, len(outcomes)), outcomes, strict=True):
        for name, curve in (("picked", outcome.picked), ("random", outcome.random)):
            axes.plot(outcome.labels(curve), curve, marker="o", markevery=[-1], label=name)
        axes.axhline(outcome.full - GAP, color="grey", linestyle="--", label="1 point below every label")
        axes.set(title=outcome.case.name, xlabel="labels", ylabel=f"accuracy, mean of {SEEDS} seeds")
        axes.set_ylim(outcome.full - 0.12, outcome.full + 0.005)
        axes.legend(loc="lower right")
    drawing.savefig(file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    report("picking", figures(arguments.data, arguments.validation))

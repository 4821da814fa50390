"""NAB's labelled windows that Noria finds, beside a rolling z-score with as many false alarms.

The windows only score. Noria trains without labels and with its defaults, in two settings:
- ahead: on the first 15% of a series. Both sides are scored on the rest, knowing only the past.
- whole: on all of the series, as a user who looks for anomalies in a file. Both are scored on all of it.

A false alarm is a row outside every window. For each allowance, each side gets the lowest threshold that
keeps each series within it, and a window is found if a row in it is above that. The z-score gets, for each
allowance, the window size with which it finds the most.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least
from noria_components.training.evaluation import rows_of

BUDGET_S = 30
SETTINGS = {"ahead": 0.15, "whole": 1.0}
ALLOWANCES = (0, 5, 10, 20, 50)
SIZES = (12, 24, 48, 96, 192, 288, 576, 1008, 2016)


def z_scores(values: pd.Series, size: int) -> np.ndarray:
    before = values.shift().rolling(size, min_periods=min(size, 48))
    return ((values - before.mean()).abs() / before.std().clip(lower=1e-12)).fillna(0).to_numpy()


def found(scores: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """For each allowance. `windows` has a row of flags for each window."""
    thresholds = np.sort(scores[~windows.any(axis=0)])[::-1][list(ALLOWANCES)]
    peaks = np.where(windows, scores, -np.inf).max(axis=1)
    return (peaks[:, None] > thresholds).sum(axis=0)


def compare(
    file: Path, spans: pd.DataFrame, share: float, folder: Path
) -> tuple[int, np.ndarray, np.ndarray]:
    """How many windows there are to find, Noria's finds, and those of each size of z-score."""
    frame = pd.read_csv(file, parse_dates=["timestamp"])
    cut = round(share * len(frame))
    folder.mkdir()
    frame[:cut].to_csv(folder / file.name, index=False)
    options = ("--kind", "anomaly-detection", "--budget", str(BUDGET_S))
    answers = train(folder / file.name, folder / "model", *options).model.predict(rows_of(frame))
    scored = slice(cut if share < 1 else 0, None)
    windows = np.array([frame["timestamp"].between(one.start, one.end)[scored] for one in spans.itertuples()])
    windows = windows[windows.any(axis=1)]
    ours = found(np.array([answer["score"] for answer in answers])[scored], windows)
    theirs = np.array([found(z_scores(frame["value"], size)[scored], windows) for size in SIZES])
    return len(windows), ours, theirs


def measure(data: Path, scratch: Path) -> list[Figure]:
    folder, figures = data / "series/nab", []
    spans = pd.read_csv(folder / "windows.csv", parse_dates=["start", "end"])
    for setting, share in SETTINGS.items():
        results = [
            compare(folder / name, own, share, scratch / f"{setting}-{name}")
            for name, own in spans.groupby("file")
        ]
        counts, ours, theirs = (np.array(part) for part in zip(*results, strict=True))
        ours, best, each = ours.sum(axis=0), theirs.sum(axis=0).max(axis=0), theirs.max(axis=1).sum(axis=0)
        name = f"NAB {setting}"
        figures.append(Figure(f"{name}: windows", int(counts.sum())))
        for allowance, noria, z_score in zip(ALLOWANCES, ours.tolist(), best.tolist(), strict=True):
            figures.append(Figure(f"{name}: found by Noria at {allowance} false alarms a series", noria))
            figures.append(Figure(f"{name}: found by the z-score at {allowance}", z_score))
        figures.append(Figure(f"{name}: mean found by a z-score sized for each series", float(each.mean())))
        figures.append(
            at_least(f"{name}: windows found beyond the z-score's, summed", int((ours - best).sum()), 1)
        )
    return figures

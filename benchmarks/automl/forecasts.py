"""Forecasts of 24 steps from rolling origins in a last fifth that no system has learned from."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.automl.command import train
from benchmarks.automl.peers import run_peer
from benchmarks.figures import Figure, at_least, at_most
from noria_components.runtime import Model

BUDGET_S = 60
HORIZON = 24
# It shares no factor with a day or a week, so the origins fall on every time of them.
STRIDE = 11
# The file, its time and its value, and the steps in a day.
SERIES = {
    "ETTh1": ("series/ETTh1.csv", "date", "OT", 24),
    "taxi": ("series/nab/nyc_taxi.csv", "timestamp", "value", 48),
}
CELLS, CELL_DAYS, CELL_TEST_DAYS = 2_000, 35, 7


def measure(data: Path, scratch: Path) -> list[Figure]:
    figures = []
    for name, (file, when, what, day) in SERIES.items():
        frame = pd.read_csv(data / file)[[when, what]].set_axis(["time", "value"], axis=1)
        figures += _one_series(name, frame, day, scratch / name)
    return figures + _cells(scratch / "cells")


def _one_series(name: str, frame: pd.DataFrame, day: int, folder: Path) -> list[Figure]:
    known, values = len(frame) * 4 // 5, frame["value"].to_numpy(float)
    model, figures = _train(name, frame[:known], folder)
    rows = frame.to_dict("records")
    origins = np.arange(known, len(frame) - HORIZON + 1, STRIDE)
    ahead = origins[:, None] + np.arange(HORIZON)
    # Each call brings the values that came after the training.
    calls = [rows[known:at] + [{"time": row["time"]} for row in rows[at : at + HORIZON]] for at in origins]
    found = np.stack([_bounds(model.predict(call)[-HORIZON:]) for call in calls], axis=1)
    request = {"values": values.tolist(), "known": known, "season": day, "horizon": HORIZON}
    ets = np.array(run_peer("auto_ets.py", request | {"origins": origins.tolist()}))
    truth = values[ahead]
    naive = {span: _mae(values[ahead - steps], truth) for span, steps in (("day", day), ("week", 7 * day))}
    return [
        *figures,
        *(Figure(f"{name}: MAE, seasonal naive by the {span}", error) for span, error in naive.items()),
        Figure(f"{name}: MAE, AutoETS", _mae(ets[0], truth)),
        at_most(f"{name}: MAE, Noria", _mae(found[0], truth), _mae(ets[0], truth)),
        at_most(
            f"{name}: MAE over the better seasonal naive's", _mae(found[0], truth) / min(naive.values()), 0.9
        ),
        Figure(f"{name}: coverage of 80% intervals, AutoETS", _coverage(ets, truth)),
        *_covered(name, found, truth),
    ]


def _cells(folder: Path) -> list[Figure]:
    """Made-up hourly traffic: each cell has its own size, peak hour, weekend, start and drifting level."""
    random, hours = np.random.default_rng(0), np.arange(24 * CELL_DAYS)
    size, peak, weekend = (
        random.lognormal(3, 1.5, (CELLS, 1)),
        *random.uniform((8, 0.5), (22, 1.3), (CELLS, 2)).T[..., None],
    )
    drift = random.normal(0, 0.01, (CELLS, len(hours))).cumsum(axis=1)
    shape = np.exp(np.cos(2 * np.pi * (hours - peak) / 24) + drift) * np.where(
        hours // 24 % 7 > 4, weekend, 1
    )
    values = (size * shape * random.gamma(25, 1 / 25, shape.shape)).round(3)
    cell, hour = np.nonzero(hours >= random.integers(-500, 24 * 14, (CELLS, 1)))
    times = np.datetime_as_string(np.datetime64("2024-01-01T00:00") + hours.astype("timedelta64[h]"))
    frame = pd.DataFrame(
        {"time": times[hour], "cell": np.char.add("cell-", cell.astype(str)), "value": values[cell, hour]}
    )
    known = len(hours) - 24 * CELL_TEST_DAYS
    name = f"{CELLS:,} made-up cells"
    model, figures = _train(name, frame[hour < known], folder, "--series", "cell")
    origins = np.arange(known, len(hours) - HORIZON + 1, 47)
    found = []
    for at in origins:
        call = frame[(hour >= known) & (hour < at)].to_dict("records")
        answers = model.predict(call + [{"cell": f"cell-{number}"} for number in range(CELLS)])
        found.append(_bounds([step for answer in answers[-CELLS:] for step in answer["forecast"]]))
    truth, *naive = (
        np.stack([values[:, at - back : at - back + HORIZON].ravel() for at in origins])
        for back in (0, 24, 168)
    )
    bounds, least = np.stack(found, axis=1), min(_mae(one, truth) for one in naive)
    return [
        *figures,
        at_most(f"{name}: MAE over the better seasonal naive's", _mae(bounds[0], truth) / least, 0.9),
        *_covered(name, bounds, truth),
    ]


def _train(name: str, frame: pd.DataFrame, folder: Path, *options: str) -> tuple[Model, list[Figure]]:
    folder.mkdir()
    frame.to_csv(folder / "known.csv", index=False)
    goal = ["--kind", "forecasting", "--target", "value", "--horizon", str(HORIZON), *options]
    trained = train(folder / "known.csv", folder / "model", *goal, "--budget", str(BUDGET_S))
    began = time.process_time()
    for _ in range(100):
        trained.model.predict([trained.model.manifest.example])
    return trained.model, [
        at_most(f"{name}: wall time of the training, s", trained.job_s, 1.05 * BUDGET_S),
        Figure(f"{name}: peak memory, MB", trained.peak_mb),
        Figure(f"{name}: CPU for one horizon, ms", 10 * (time.process_time() - began)),
    ]


def _bounds(answers: list[dict[str, float]]) -> np.ndarray:
    return np.array([[answer[name] for answer in answers] for name in ("value", "lower", "upper")])


def _mae(values: np.ndarray, truth: np.ndarray) -> float:
    return float(np.abs(values - truth).mean())


def _coverage(bounds: np.ndarray, truth: np.ndarray) -> float:
    return float(((bounds[1] <= truth) & (truth <= bounds[2])).mean())


def _covered(name: str, bounds: np.ndarray, truth: np.ndarray) -> list[Figure]:
    figure, share = f"{name}: coverage of 80% intervals, Noria", _coverage(bounds, truth)
    return [at_least(f"{figure}, at least", share, 0.75), at_most(f"{figure}, at most", share, 0.85)]

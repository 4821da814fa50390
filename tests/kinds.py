"""A small real model of each kind that answers in its own way, and new rows for it."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.kinds.own import own_kind
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.training.options import Options
from noria_pipelines.market.offers import folder_of
from tests.listings import add_listing
from tests.own_kinds import train_own
from tests.purchases import purchases
from tests.serving.models import AGE, ROW, write_model

TIME, CELL, LOAD = "时间", "cell", "load, MB"
HOURS, HORIZON = 300, 6
INTERVAL = {"coverage": 0.8, "edges": [1.0], "below": [0.25, 0.5], "above": [1.0, 2.0]}
_OF_SERIES = {"time": TIME, "series": CELL}
_TRAININGS = {
    "forecasts": (
        Goal(kind="forecasting", target=LOAD, **_OF_SERIES),
        Options(algorithms=("exponential-smoothing",), horizon=HORIZON, timezone="Asia/Shanghai"),
    ),
    "alarms": (Goal(kind="anomaly-detection", **_OF_SERIES), Options(algorithms=("shift",))),
    "outliers": (Goal(kind="anomaly-detection"), Options(algorithms=("histograms",))),
    "clusters": (Goal(kind="clustering"), Options(algorithms=("k-means",), clusters=2)),
    "lists": (Goal(kind="recommendation", time="time"), Options(algorithms=("item-knn",))),
}
NAMES = ("regression", *_TRAININGS)


def traffic(first, hours):
    """Two cells with a daily rhythm, hour by hour."""
    steps = np.repeat(np.arange(first, first + hours), 2)
    times = pd.Timestamp("2024-03-01") + pd.to_timedelta(steps, "h")
    load = np.tile([10, 200], hours) * (2 + np.sin(steps * np.pi / 12))
    load *= np.random.default_rng(first).normal(1, 0.03, len(steps))
    return pd.DataFrame({TIME: times.astype(str), CELL: ["007", "north"] * hours, LOAD: load.round(2)})


def new_rows(name):
    if name == "regression":
        return pd.DataFrame([ROW | {AGE: age} for age in range(0, 90, 9)])
    if name == "lists":
        return pd.DataFrame(
            {"user_id": ["4", "new", None], "商品": [None, None, "tea-03"], "count": [3, 1, 2]}
        )
    if not _TRAININGS[name][0].time:
        return pd.concat([_points(1).head(9), pd.DataFrame({"x": [40.0], "y": [np.nan]})], ignore_index=True)
    rows = traffic(HOURS, 60)
    rows.loc[len(rows) - 4 :, LOAD] = np.nan if name == "forecasts" else 5000
    return rows


def model_of(name):
    return Path(_kept(name).name, "model")


def add_kind(context, name):
    """Published under its own name."""
    kind = json.loads((model_of(name) / "manifest.json").read_bytes())["kind"]
    listing = add_listing(context, name, kind=kind, state="unpublished")
    shutil.copytree(model_of(name), folder_of(context, listing.versions[0]), dirs_exist_ok=True)
    return context.update(listing, state="published")


def _points(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 300)) + np.tile([0, 8], 150)
    return pd.DataFrame({"x": x, "y": y}).round(3)


@cache
def _kept(name):
    """The folder lasts as long as the cache holds its keeper."""
    keeper = tempfile.TemporaryDirectory(prefix="noria-kind-")
    if name == "regression":
        file = write_model(Path(keeper.name, "model"), classes=()) / "manifest.json"
        file.write_text(json.dumps(json.loads(file.read_bytes()) | {"interval": INTERVAL}))
    else:
        _train(Path(keeper.name), *_TRAININGS[name])
    return keeper


def _train(folder, goal, options):
    """So short a budget gives exactly one trial."""
    frame = traffic(0, HOURS) if goal.series else purchases() if goal.time else _points(0)
    frame.to_csv(folder / "rows.csv", index=False)
    table, kind = read_table(folder / "rows.csv", goal=goal), own_kind(goal.kind)
    places = np.arange(len(table.frame))
    held = kind.split(table, goal) if kind.split else places >= 0.8 * len(places)
    ids = places.astype(str)
    items = pd.DataFrame({"item": ids, "group": ids, "split": np.where(held, "test", "train")})
    train_own(folder, table, goal, items, options, budget_s=0.01)

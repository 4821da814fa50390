"""Made-up tables and series, and a short training of the kinds that need no labels."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from noria_components.anomalies import training as anomaly_training
from noria_components.clustering import training as cluster_training
from noria_components.kinds.own import own_kind
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.tables.splits import split_table
from noria_components.training.options import Options
from tests.own_kinds import train_own


def machines(count=900, seed=0):
    """Power follows the load, the site follows nothing, and some temperatures are missing."""
    random = np.random.default_rng(seed)
    load = random.normal(50, 10, count)
    heat = np.where(random.random(count) < 0.05, np.nan, random.normal(40, 3, count))
    site = random.choice(["north", "south", "east"], count)
    power = 2 * load + random.normal(0, 2, count)
    return pd.DataFrame({"load": load, "power": power, "heat": heat, "site": site}).round(2)


def traffic(days=28, level=100.0, seed=0):
    """Hourly, with a daily wave of half the level and noise of 2% of it."""
    hours = np.arange(24 * days)
    wave = 1 + 0.5 * np.sin(hours * np.pi / 12) + np.random.default_rng(seed).normal(0, 0.02, len(hours))
    return pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=len(hours), freq="h"), "mb": level * wave}
    )


def checked(frame, kind, target=None, series=None, **options):
    """By way of a CSV file. A column called "time" is the time."""
    goal = Goal(kind=kind, target=target, time="time" if "time" in frame else None, series=series)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "rows.csv"), index=False)
        table = read_table(file, goal=goal)
    return table, goal, own_kind(kind).check(table, goal, Options(**options))


def train(outputs, frame, kind, target=None, series=None, *, trials=3, plots=False, sensitive=(), **options):
    """A count of trials ends the search, so that the machine's load cannot matter."""
    table, goal, _ = checked(frame, kind, target, series, **options)
    items = split_table(table, goal, key_columns(table, goal))[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(anomaly_training, "_TRIALS", trials)
        patch.setattr(cluster_training, "_DBSCAN_TRIALS", trials)
        patch.setattr(cluster_training, "_MOST_CLUSTERS", 3 + trials)
        return train_own(outputs, table, goal, items, Options(**options), plots=plots, sensitive=sensitive)

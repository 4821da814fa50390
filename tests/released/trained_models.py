"""Short trainings on made-up tables. Each maker writes `outputs / "model"`, and returns rows for it."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from noria_components.kinds.anomalies import SERIES_DETECTORS, TABLE_DETECTORS
from noria_components.optimising.tables.member_graphs import convert
from noria_components.optimising.tables.source import Source
from noria_components.runtime import load_model
from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, TEXT_CLASSIFICATION, Goal
from noria_components.tables.splits import split_table
from noria_components.training import search, training
from noria_components.training.ensemble import Ensemble
from noria_components.training.evaluation import rows_of
from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from tests.embedded import messages
from tests.own_kinds import train_own
from tests.purchases import purchases
from tests.unsupervised import machines, traffic

# At their usual values, these make files of megabytes.
SMALLER = {
    "noria_components.algorithms.forests._MOST_TREES": 2,
    "noria_components.anomalies.table_detectors._TREES": 4,
    "noria_components.training.column_scores._BUCKETS": 251,
}


def _read(outputs, frame, goal):
    frame.to_csv(outputs / "rows.csv", index=False)
    return read_table(outputs / "rows.csv", goal=goal)


def _search(outputs, frame, kind, algorithms, **options):
    """Each algorithm has one trial, and all of them become members."""
    table, inputs = _read(outputs, frame, Goal(kind=kind, target="y")), tuple(frame.columns.drop("y"))
    options = Options(algorithms=algorithms, **options)
    spec = TrainingSpec(target="y", kind=kind, inputs=inputs, budget_s=600, na=("-999",), options=options)
    shares = [1 / len(algorithms)] * len(algorithms)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_MOST_TRIALS", len(algorithms))
        patch.setattr(training, "choose_ensemble", lambda trials, *_: Ensemble(trials, shares))
        patch.setattr(training, "draw_plots", lambda *_, **__: None)
        items, folders = assign_items(table, "y", inputs), {"checkpoint": outputs / "checkpoint"}
        training.train(table, items, spec, outputs=outputs, on_progress=lambda _: None, **folders)


def _customers(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "年龄": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)),
            "plan": random.choice(["basic", "NA", "007"], rows),
            "shop": [f"shop {number}" for number in random.integers(0, 40, rows)],
            "joined": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 90, rows), "D")),
            "comment": [
                f"the parcel {random.choice(['came early', 'came late', '质量很差'])} with order {number}"
                for number in random.integers(0, 9999, rows)
            ],
        }
    ).astype({"joined": str})


def table_classification(outputs):
    frame = _customers(200, 0)
    points = (frame["年龄"] > 50) * 1 + frame["comment"].str.contains("early")
    points = np.where(np.random.default_rng(1).random(len(frame)) < 0.3, 1, points)
    labelled = frame.assign(y=np.array(["leave", "007", "stay"])[points])
    _search(
        outputs,
        labelled,
        CLASSIFICATION,
        ("lightgbm", "mlp", "extra-trees", "linear"),
        class_weights={"stay": 3},
    )
    odd = {"年龄": -999, "plan": "unseen", "shop": None, "joined": "2025年1月5日", "comment": ""}
    return [*rows_of(_customers(6, 2)), odd]


def _zones():
    x, noise = np.random.default_rng(0).normal(size=(2, 520))
    zone = np.repeat(["north", "south", "tiny"], [260, 250, 10])
    return pd.DataFrame({"x": x, "zone": zone, "y": np.where(zone == "north", 3, -3) * x + 0.3 * noise})


def regions(outputs):
    _search(outputs, _zones(), REGRESSION, ("linear",), region="zone")
    return [{"x": x, "zone": zone} for x in (-1.5, 0.25) for zone in ("north", "south", "tiny", None)]


def table_regression(outputs):
    """Its inputs repeat, so that it recalls them."""
    random = np.random.default_rng(0)
    x, z = np.repeat(random.integers(0, 50, (2, 40)), 4, axis=1)
    y = np.repeat(np.exp(random.normal(size=40)), 4) + x / 10
    _search(outputs, pd.DataFrame({"x": x, "z": z, "y": y}), REGRESSION, ("xgboost",))
    return [{"x": int(x[0]), "z": int(z[0])}, {"x": 2.5, "z": None}, {"x": "41", "z": 1000}]


def optimised(outputs):
    (source := outputs / "source").mkdir()
    _search(source, _zones(), REGRESSION, ("extra-trees", "linear"))
    convert(Source(source / "model", load_model(source / "model").manifest), outputs / "model")
    return [{"x": -1.5, "zone": "north"}, {"x": 0.3, "zone": "south"}, {"x": None, "zone": None}]


def text_classification(outputs):
    frame = messages().rename(columns={"topic": "y"})[["message", "y"]]
    _search(outputs, frame, TEXT_CLASSIFICATION, ("ngrams",))
    return [{"message": text} for text in ("I LOST my card", "rain today?", "寿司 sushi", None)]


def _own(frame, goal, rows, algorithm, outputs, **options):
    """So short a budget gives exactly one trial."""
    table = _read(outputs, frame, goal)
    table, items = split_table(table, goal, key_columns(table, goal))
    train_own(outputs, table, goal, items, Options(algorithms=(algorithm,), **options), budget_s=0.01)
    return rows


def _series(kind, algorithm, target=None, **options):
    """The new rows follow the training's. One is far too high, and a forecast's last have no value."""
    frame = traffic(15).astype({"time": str}).round(2)
    rows = rows_of(frame.tail(12))
    rows[6]["mb"] *= 3
    rows[-2:] = [row | {"mb": None} for row in rows[-2:]] if target else rows[-2:]
    goal = Goal(kind=kind, target=target, time="time")
    return partial(_own, frame.head(-12), goal, rows, algorithm, **options)


def _points(kind, algorithm, **options):
    frame = machines(200)
    frame.loc[::2, ["load", "power"]] += 200
    rows = [*rows_of(frame.tail(4)), {"load": 20, "power": 400, "heat": None, "site": "unseen"}]
    return partial(_own, frame.head(-4), Goal(kind=kind), rows, algorithm, **options)


def _lists(algorithm):
    rows = [{"user_id": "4", "count": 3}, {"user_id": "new", "count": 2}, {"商品": "tea-03", "count": 2}]
    return partial(_own, purchases(), Goal(kind="recommendation", time="time"), rows, algorithm, topic="tags")


def outside(outputs):
    goal = Goal(kind="doubling", target="power")
    return _own(machines(100)[["load", "power"]], goal, [{"load": 7}, {"load": "1.5"}], "doubling", outputs)


MAKERS = {
    "table-classification": table_classification,
    "table-regression": table_regression,
    "table-regression.regions": regions,
    "table-regression.onnx": optimised,
    "text-classification": text_classification,
    **{
        f"forecasting.{name}": _series("forecasting", name, "mb", horizon=3)
        for name in ("exponential-smoothing", "lightgbm", "lstm")
    },
    **{f"anomaly-detection.{name}": _series("anomaly-detection", name) for name in SERIES_DETECTORS},
    **{f"anomaly-detection.{name}": _points("anomaly-detection", name) for name in TABLE_DETECTORS},
    "clustering.k-means": _points("clustering", "k-means", clusters=2),
    "clustering.dbscan": _points("clustering", "dbscan"),
    "recommendation": _lists("ease"),
    "outside": outside,
}

import numpy as np
import pandas as pd
import pytest

from noria_components.tables.items import assign_items
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column
from noria_components.tables.table import Table
from noria_components.training import search
from noria_components.training.records import TrainingSpec
from noria_components.training.training import train


@pytest.fixture
def frame():
    """Two numbers, of which the first decides the class."""
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    return pd.DataFrame({"x": x, "noise": noise, "y": np.where(x > 0, "yes", "no")})


@pytest.fixture
def task():
    """Makes the table, items and spec to predict a frame's column "y"."""

    def make(frame, texts=(), **spec):
        by_dtype = {"f": "number", "M": "datetime", "O": "category"}
        types = {name: "text" if name in texts else by_dtype[frame[name].dtype.kind] for name in frame}
        table = Table(frame, tuple(Column(name=name, type=type_) for name, type_ in types.items()))
        inputs = tuple(name for name in frame if name != "y")
        kind = REGRESSION if types["y"] == "number" else CLASSIFICATION
        usual = {"target": "y", "kind": kind, "inputs": inputs, "budget_s": 600}
        return table, assign_items(table, "y", inputs), TrainingSpec(**usual | spec)

    return make


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Trains into `tmp_path`. A count of trials ends the search, so that the machine's load cannot matter."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def run(table, items, spec, trials=1, plots=False, on_progress=lambda progress: None):
        monkeypatch.setattr(search, "_MOST_TRIALS", trials)
        if not plots:
            monkeypatch.setattr("noria_components.training.training.draw_plots", lambda *_: None)
        checkpoint = tmp_path / "checkpoint"
        return train(table, items, spec, outputs=tmp_path, checkpoint=checkpoint, on_progress=on_progress)

    return run

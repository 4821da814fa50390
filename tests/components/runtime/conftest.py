"""One small trained model with every type of column, and with every format among its members."""

import numpy as np
import pandas as pd
import pytest

from noria_components.runtime import load_model
from noria_components.tables.items import assign_items
from noria_components.tables.schema import CLASSIFICATION, Column
from noria_components.tables.table import Table
from noria_components.training import search, training
from noria_components.training.ensemble import Ensemble
from noria_components.training.records import TrainingSpec

TYPES = {
    "年龄 (岁)": "number",
    'plan, "name"': "category",
    "tier": "category",
    "paid": "category",
    "shop": "category",
    "joined": "datetime",
    "comment": "text",
}


def _customers(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "年龄 (岁)": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)),
            'plan, "name"': random.choice(["basic", "NA", "007"], rows),
            "tier": random.choice(["1", "2", "3"], rows),
            "paid": random.choice(["True", "False"], rows),
            "shop": [f"shop {number}" for number in random.integers(0, 60, rows)],
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 90, rows), "D"),
            "comment": random.choice(["very good", "not good", "质量很好", "质量很差"], rows),
        }
    )
    score = (frame["年龄 (岁)"] > 50) * 1 + (frame["tier"] == "3") + frame["comment"].str.contains("very|好")
    return frame.assign(outcome=np.array(["NA", "007", "1.0", "true"])[score])


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime") / "模型 100%"
    columns = tuple(
        Column(name=name, type=type_) for name, type_ in (TYPES | {"outcome": "category"}).items()
    )
    table = Table(_customers(400), columns)
    spec = TrainingSpec(
        target="outcome", kind=CLASSIFICATION, inputs=tuple(TYPES), budget_s=600, na=("-999",)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setattr(search, "_MOST_TRIALS", 5)
        patch.setattr(training, "choose_ensemble", lambda trials, *_: Ensemble(trials, [0.2] * 5))
        items = assign_items(table, "outcome", spec.inputs)
        training.train(
            table, items, spec, outputs=folder, checkpoint=folder / "c", on_progress=lambda _: None
        )
    return folder / "model"


@pytest.fixture(scope="package")
def model(folder):
    return load_model(folder)


@pytest.fixture
def customers():
    return _customers(400)

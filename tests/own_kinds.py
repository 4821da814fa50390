"""One training of a kind that has its own, with all that went in and came out."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from noria_components.kinds.own import own_kind
from noria_components.runtime import Model, load_model
from noria_components.tables.checking import check_table
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from noria_components.training.records import Diagnostics, TrainingResult, TrainingSpec
from noria_components.training.surroundings import Surroundings


@dataclass
class Trained:
    table: Table
    items: pd.DataFrame
    spec: TrainingSpec
    result: TrainingResult
    model: Model
    outputs: Path

    @property
    def diagnostics(self):
        return Diagnostics.model_validate_json((self.outputs / "diagnostics.json").read_bytes())

    def answers(self, frame):
        return pd.DataFrame(self.model.predict(rows_of(frame)), frame.index)


def train_own(outputs, table, goal, items, options, *, plots=False, around=None, budget_s=600, sensitive=()):
    kind = own_kind(goal.kind)
    found = (kind.check or check_table)(table, goal, options)
    assert [problem.message for problem in found.problems if problem.severity == "error"] == []
    named = goal.model_dump(include={"kind", "target", "time", "series"})
    spec = TrainingSpec(**named, inputs=found.inputs, budget_s=budget_s, sensitive=sensitive, options=options)
    around = around or Surroundings(outputs / "checkpoint", outputs, lambda progress: None)
    with pytest.MonkeyPatch.context() as patch:
        if not plots:
            patch.setattr("noria_components.training.plots.draw_plots", lambda *_: None)
        result = kind.train(table, items, spec, outputs, around)
    return Trained(table, items, spec, result, load_model(outputs / "model"), outputs)

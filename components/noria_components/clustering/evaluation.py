"""Scores a model's clusters on the test rows, in a space that the table decides and no model."""

import numpy as np
import pandas as pd

from noria_components.clustering.separation import METRIC, MOST_ROWS, Judge
from noria_components.gating.sheets import Sheet
from noria_components.points.cells import cells_of, columns_of, held_out, some, steps_for
from noria_components.points.space import fit_space
from noria_components.runtime import Model
from noria_components.runtime.clusters.predictor import NOISE
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from noria_components.training.records import Scores, TrainingSpec


def evaluate(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Sheet:
    held = held_out(items)
    tested = some(held, MOST_ROWS // 2)
    frame = table.frame.iloc[np.concatenate((tested, some(~held, MOST_ROWS - len(tested))))]
    steps = steps_for(frame, columns_of(table, spec.inputs))
    cells = cells_of(frame, steps)
    space, donors = fit_space(cells, steps, for_anomalies=False)
    labels = pd.Series([answer["label"] for answer in model.predict(rows_of(frame))])
    clusters, _ = labels.where(labels != NOISE).factorize()
    judge = Judge(space.points(cells, donors))
    scores = Scores(metric=METRIC, values=judge(clusters, slice(len(tested))), rows=len(tested))
    return Sheet(scores, tested, lambda kept: judge(clusters, np.flatnonzero(kept))[METRIC])


def one_cluster(rows: int) -> Scores:
    return Scores(metric=METRIC, values={METRIC: 0.0, "silhouette": 0.0, "noise_share": 0.0}, rows=rows)

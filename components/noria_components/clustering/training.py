"""Searches k-means and DBSCAN on a sample of the rows, and keeps the clusters that stand apart best."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from optuna.trial import BaseTrial, FixedTrial

from noria_components.clustering.algorithms import MOST_NEIGHBOURS, Density, k_means
from noria_components.clustering.evaluation import evaluate, one_cluster
from noria_components.clustering.profiles import importance, profiles
from noria_components.clustering.separation import METRIC, MOST_ROWS, Judge
from noria_components.points.cells import cells_of, columns_of, held_out, manifest_for, some, steps_for
from noria_components.points.patches import LEAST_PATCH
from noria_components.points.space import fit_space
from noria_components.runtime.arrays import Arrays, save_arrays
from noria_components.runtime.clusters.predictor import CENTRES_FILE, NOISE, SPACE_FILE, assign
from noria_components.runtime.manifest import Head, Matrix
from noria_components.tables.table import Table
from noria_components.training.records import Diagnostics, MemberSummary, Params, TrainingResult, TrainingSpec
from noria_components.training.study import Contender, Study
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

_MOST_CLUSTERS = 20
_DBSCAN_TRIALS = 30
# The sample grows with the budget, between these numbers of rows.
_LEAST_SAMPLE, _MOST_SAMPLE, _CELLS_A_SECOND = 3000, 50_000, 10_000
_RESERVE_S = 1.5
# Where both find the same groups, DBSCAN gains a little by calling their edges noise.
_DBSCAN_MARGIN = 0.02
_WEAK = 0.2
_NO_CLUSTERS = 1.0


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    study, inputs = Study.of_table(table, items, spec, around, METRIC), columns_of(table, spec.inputs)
    learning = ~held_out(items)
    most = min(max(int(_CELLS_A_SECOND * spec.budget_s / len(inputs)), _LEAST_SAMPLE), _MOST_SAMPLE)
    sample = table.frame.iloc[some(learning, most, spec.seed)]
    steps = steps_for(sample, inputs)
    cells = cells_of(sample, steps)
    space, donors = fit_space(cells, steps, for_anomalies=False)
    points = space.points(cells, donors)

    search = _Search(points, spec)
    ranked = study.search(search.contenders(), _RESERVE_S)
    best = min(ranked, key=lambda one: (one.score or 0) + _DBSCAN_MARGIN * (one.algorithm == "dbscan"))
    if best.score is None or not (found := search.fit(best.algorithm, FixedTrial(best.params), best.number)):
        count = spec.options.clusters or "two"
        raise Refusal(
            f"The rows do not fall into {count} clusters of {LEAST_PATCH} rows or more. "
            "Add rows or columns, or change --clusters or --algorithm."
        )
    arrays = _by_size(found, points)
    names = [str(number + 1) for number in range(arrays["cluster"].max() + 1)]
    names += [NOISE] if np.isfinite(arrays["reach"]).any() else []
    head = Head(predictor="clusters", fields=("label", "distance"))
    files = {SPACE_FILE: space.model_dump_json().encode(), CENTRES_FILE: save_arrays(**arrays, donors=donors)}
    model = study.save_model(outputs, manifest_for(table.frame, spec, inputs, steps, names, head), files)

    labels, test = np.array(names)[assign(points, arrays)[0]], evaluate(model, table, items, spec).scores
    shares = zip(spec.inputs, importance(space.parts(cells), labels), strict=True)
    shown = [column for column in inputs if column.name not in spec.sensitive]
    weak = f"The clusters hardly stand apart: their {METRIC} is {-best.score:.2f}. They may be mere slices."
    return study.finish(
        outputs,
        validation_loss=best.score,
        test=test,
        baseline=one_cluster(test.rows),
        members=[MemberSummary(algorithm=best.algorithm, weight=1, trial=best.number)],
        diagnostics=Diagnostics(
            importance=dict(sorted(shares, key=lambda entry: -entry[1])),
            clusters=profiles(sample, shown, labels, names, int(learning.sum())),
        ),
        warnings=[weak] if -best.score < _WEAK else [],
    )


class _Search:
    def __init__(self, points: Matrix, spec: TrainingSpec) -> None:
        self._points, self._spec, self._wanted = points, spec, spec.options.clusters
        self._judge, self._density = Judge(points[:MOST_ROWS]), Density(points)
        self._most = self._wanted or max(2, min(_MOST_CLUSTERS, len(points) // (2 * LEAST_PATCH)))

    def contenders(self) -> list[Contender]:
        # The likeliest counts come first, for a budget that ends early.
        counts = sorted(range(2, self._most + 1), key=lambda count: abs(count - 3.9))
        each: list[Params] = [
            {"clusters": count} for count in ([self._wanted] * 3 if self._wanted else counts)
        ]
        means = Contender("k-means", partial(self._loss, "k-means"), each, len(each))
        if self._wanted and not self._spec.options.algorithms:
            return [means]
        starts: list[Params] = [
            {"neighbours": n, "sparse_share": share} for share in (0.05, 0.01, 0.25) for n in (10, 5)
        ]
        return [means, Contender("dbscan", partial(self._loss, "dbscan"), starts, _DBSCAN_TRIALS)]

    def fit(self, algorithm: str, trial: BaseTrial, number: int) -> Arrays | None:
        """None unless it finds two clusters or more, and as many as were asked for."""
        if algorithm == "k-means":
            count = trial.suggest_int("clusters", self._wanted or 2, self._most)
            return k_means(self._points, count, self._spec.seed + number)
        neighbours = trial.suggest_int("neighbours", 4, MOST_NEIGHBOURS, log=True)
        arrays = self._density.fit(neighbours, 1 - trial.suggest_float("sparse_share", 0.002, 0.6, log=True))
        count = arrays["cluster"].max() + 1 if arrays else 0
        return arrays if count > 1 and count == (self._wanted or count) else None

    def _loss(self, algorithm: str, trial: BaseTrial, number: int) -> float:
        # The rows are assigned as the endpoint would, which for DBSCAN is close to its own labels.
        arrays = self.fit(algorithm, trial, number)
        return -self._judge(assign(self._points[:MOST_ROWS], arrays)[0])[METRIC] if arrays else _NO_CLUSTERS


def _by_size(arrays: Arrays, points: Matrix) -> Arrays:
    """Numbered so that the first cluster is the largest."""
    clusters = assign(points, arrays)[0]
    sizes = np.bincount(clusters[clusters >= 0], minlength=arrays["cluster"].max() + 1)
    return {**arrays, "cluster": np.argsort(np.argsort(-sizes, kind="stable"))[arrays["cluster"]]}

"""Scores a model on the test rows, through the runtime. Any two models meet the same planted anomalies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.anomalies.checking import as_series
from noria_components.anomalies.labels import marks
from noria_components.anomalies.planting import Planter, planted_rows
from noria_components.anomalies.quality import METRIC, PREVALENCE, Proof
from noria_components.gating.sheets import Mask, Sheet
from noria_components.points.cells import cells_of, held_out, some
from noria_components.runtime import Model
from noria_components.runtime.manifest import Matrix, NumberStep
from noria_components.series.ordering import Ordered
from noria_components.tables.schema import ColumnType
from noria_components.tables.table import Table
from noria_components.training.evaluation import row_batches, rows_of
from noria_components.training.records import Scores, TrainingSpec
from noria_components.training.unsupervised_records import AlarmReport
from noria_core.errors import Refusal

_NORMAL_CELLS, _LEAST_NORMAL, _MOST_KNOWN, _PLANTED = 60_000, 1000, 1000, 600
_STRETCHES, _SERIES_CELLS, _CONTEXT = 150, 40_000, 1200
_BIN, _BINS = 0.25, 24


@dataclass(frozen=True, eq=False)
class Tested:
    proof: Proof
    found: Matrix
    # The table's row for each of the proof's parts. A planted anomaly has the row that it spoils first.
    rows: NDArray[np.intp]
    threshold: float

    def scores(self) -> Scores:
        normal, known, planted = (one > self.threshold for one in self.proof.parts(self.found))
        values = {METRIC: self.proof.precision(self.found), "alarm_rate": normal.mean()}
        values |= {"planted_recall": planted.mean()} | (
            {"labelled_recall": known.mean()} if len(known) else {}
        )
        return Scores(metric=METRIC, values=values, rows=len(normal) + len(known))

    def sheet(self) -> Sheet:
        proof, found = self.proof, np.concatenate(self.proof.parts(self.found))

        def value(kept: Mask) -> float:
            normal, known, planted = np.split(kept, np.cumsum([len(proof.cleared), proof.known]))
            if not (normal.any() and planted.any()):
                return np.nan
            return Proof(proof.cleared[normal], int(known.sum()), proof.kinds[planted]).precision(found[kept])

        return Sheet(self.scores(), self.rows, value)

    def guessing(self) -> Scores:
        """Alarms at random find as many anomalies, by share, as they raise among normal rows."""
        ours = self.scores()
        return ours.model_copy(
            update={"values": dict.fromkeys(ours.values, 10**-self.threshold) | {METRIC: PREVALENCE}}
        )

    def report(self) -> AlarmReport:
        normal, known, planted = self.proof.parts(self.found)
        bins = (np.concatenate((normal, known)) / _BIN).clip(0, _BINS - 1).astype(np.intp)
        recall = pd.Series(planted > self.threshold).groupby(self.proof.kinds).mean()
        counts = np.bincount(bins, minlength=_BINS).tolist()
        return AlarmReport(threshold=self.threshold, step=_BIN, counts=counts, recall=recall.to_dict())


def evaluate(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Sheet:
    return tested(model, table, items, spec).sheet()


def series_in(table: Table, spec: TrainingSpec) -> Ordered | None:
    """None if each row is judged alone."""
    numbers = any(one.type is ColumnType.NUMBER and one.name in spec.inputs for one in table.columns)
    return as_series(table, spec.time, spec.series, spec.options.timezone) if numbers else None


def tested(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Tested:
    threshold = threshold_of(model)
    held, (known, cleared) = held_out(items), marks(table.frame, spec.target, spec.options.positive)
    if not (held & ~known).any():
        raise Refusal("Every test row is labelled as an anomaly. Add normal rows.")
    if ordered := series_in(table, spec):
        return Tested(*_on_series(model, table.frame, ordered, spec, held, known, cleared), threshold)
    normal = some(held & ~known, max(_NORMAL_CELLS // len(spec.inputs), _LEAST_NORMAL))
    anomalies = some(held & known, _MOST_KNOWN)
    spoilt, origins, kinds = planted_rows(table.frame[list(spec.inputs)].iloc[normal], _PLANTED, 0)
    # A rival may read columns that this training does not.
    planted = table.frame.iloc[normal[origins]].reset_index(drop=True)
    planted[spoilt.columns] = spoilt
    found = [
        scores_of(model, rows) for rows in (table.frame.iloc[normal], table.frame.iloc[anomalies], planted)
    ]
    places = np.concatenate((normal, anomalies, normal[origins]))
    return Tested(Proof(cleared[normal], len(anomalies), kinds), np.concatenate(found), places, threshold)


def threshold_of(model: Model) -> float:
    head = model.manifest.head
    if head is None or head.threshold is None:
        raise Refusal(f"It is a model for {model.manifest.kind}, which raises no alarms.")
    return head.threshold


def scores_of(model: Model, frame: pd.DataFrame) -> Matrix:
    frame = frame[[column.name for column in model.manifest.inputs if column.name in frame]]
    for name in (column.name for column in model.manifest.inputs if column.utc and column.name in frame):
        frame[name] = frame[name].dt.tz_localize("UTC")
    calls = [rows_of(frame)] if model.manifest.together else row_batches(frame)
    return np.array([answer["score"] for rows in calls for answer in model.predict(rows)])


def _on_series(
    model: Model,
    frame: pd.DataFrame,
    ordered: Ordered,
    spec: TrainingSpec,
    held: NDArray[np.bool_],
    known: NDArray[np.bool_],
    cleared: NDArray[np.bool_],
) -> tuple[Proof, Matrix, NDArray[np.intp]]:
    watched = [name for name in spec.inputs if name not in (spec.time, spec.series)]
    places = _around_the_test(ordered, held[ordered.rows], known[ordered.rows], _SERIES_CELLS // len(watched))
    rows = ordered.rows[places]
    frame, held, known, cleared = frame.iloc[rows], held[rows], known[rows], cleared[rows]
    values = cells_of(frame, [NumberStep(column=name) for name in watched])
    normal = held & ~known & ~np.isnan(values).all(axis=1)
    if not normal.any():
        raise Refusal("The test rows hold no numbers to watch. Add later rows with values.")
    copies = Planter(values, ordered.series[places], normal, 0).copies(
        _STRETCHES, _SERIES_CELLS // len(watched)
    )
    clean = scores_of(model, frame)
    planted = [
        scores_of(model, frame.assign(**dict(zip(watched, one.values.T, strict=True))))[one.scored.ravel()]
        for one in copies
    ]
    proof = Proof(cleared[normal], int((held & known).sum()), np.concatenate([one.kinds for one in copies]))
    spoilt = (rows[one.scored[:, 0]] for one in copies)
    found = np.concatenate((clean[normal], clean[held & known], *planted))
    return proof, found, np.concatenate((rows[normal], rows[held & known], *spoilt))


def _around_the_test(
    ordered: Ordered, held: NDArray[np.bool_], known: NDArray[np.bool_], most: int
) -> NDArray[np.intp]:
    """The first test rows of some series, those with labels first, and the rows before them as context."""
    chosen: list[NDArray[np.intp]] = []
    labels = np.bincount(ordered.series, held & known)
    tested = np.random.default_rng(0).permutation(np.unique(ordered.series[held]))
    for series in sorted(tested, key=lambda one: -labels[one]):
        start, end = np.searchsorted(ordered.series, [series, series + 1])
        first = start + int(held[start:end].argmax())
        chosen.append(np.arange(max(start, first - _CONTEXT), min(end, first + max(most // 2, _CONTEXT))))
        if sum(map(len, chosen)) >= most // 2:
            break
    return np.sort(np.concatenate([np.empty(0, np.intp), *chosen]))

"""Scores a model on the test stretch, from origins that roll through it. It imports no learner."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from noria_components.forecasting.history import History
from noria_components.forecasting.layout import choose_horizon
from noria_components.forecasting.origins import origins_before, truth_after
from noria_components.forecasting.scoring import METRICS, Judge, units_of
from noria_components.gating.sheets import Mask, Sheet
from noria_components.runtime import Model
from noria_components.runtime.cadence import Cadence, Integers
from noria_components.runtime.forecasting import Predictor
from noria_components.runtime.forecasting.panel import keys_of, positions_of
from noria_components.runtime.manifest import Matrix
from noria_components.series.ordering import Ordered, order_series
from noria_components.tables.table import Table
from noria_components.tables.wording import quoted
from noria_components.training.records import Scores, TrainingSpec
from noria_core.errors import Refusal

_MOST_ORIGINS = 2_000
_STEPS_A_SECOND, _MOST_STEPS = 300, 60_000


@dataclass(frozen=True, eq=False)
class Test:
    """The same for every model, given the table, its split and the spec."""

    origins: Integers
    horizon: int
    judge: Judge

    @classmethod
    def of(cls, history: History, cadence: Cadence, spec: TrainingSpec) -> "Test":
        panel, trained = history.panel, history.panel.take(history.training)
        horizon = choose_horizon(spec.options, cadence, trained.keys)
        origins = origins_before(panel, history.test, horizon, most_origins(horizon, spec.budget_s))
        if not len(origins) or not len(trained.keys):
            raise Refusal(
                f"No test row lies within {horizon} steps of an earlier value of its series, so there is "
                "nothing to score a forecast on. The test rows must continue the training rows."
            )
        truth = truth_after(panel, origins, history.test, horizon)
        return cls(
            origins,
            horizon,
            Judge(spec.options.metric or METRICS[0], truth, units_of(trained, cadence, origins)),
        )

    def scores(self, values: Matrix, lower: Matrix | None = None, upper: Matrix | None = None) -> Scores:
        judge, truth = self.judge, self.judge.truth
        found = {name: judge.loss(values, name) for name in (judge.metric, *METRICS)}
        if lower is not None and upper is not None:
            found["coverage"] = judge.mean(((lower <= truth) & (truth <= upper)).astype(np.float64))
            found["interval_width"] = judge.mean(upper - lower)
        scored = (self.origins[:, None] + np.arange(self.horizon))[~np.isnan(truth)]
        return Scores(metric=judge.metric, values=found, rows=len(np.unique(scored)))

    def sheet(self, ordered: Ordered, values: Matrix, lower: Matrix, upper: Matrix) -> Sheet:
        """A result is one step from one origin, and belongs to the row that it forecasts."""
        judge, counts = self.judge, ~np.isnan(self.judge.truth)
        keys = (self.origins[:, None] + np.arange(1, self.horizon + 1))[counts]
        rows = ordered.rows[np.searchsorted(keys_of(ordered.series, ordered.positions), keys)]
        found, truth, units = (
            np.broadcast_to(one, counts.shape)[counts] for one in (values, judge.truth, judge.units)
        )

        def value(kept: Mask) -> float:
            return Judge(judge.metric, truth[kept], units[kept]).loss(found[kept])

        return Sheet(self.scores(values, lower, upper), rows, value, reach=self.horizon)


def most_origins(horizon: int, budget_s: float) -> int:
    return min(_MOST_ORIGINS, 50 + int(min(_STEPS_A_SECOND * budget_s, _MOST_STEPS)) // horizon)


def evaluate(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Sheet:
    """From an origin before its data's end, a model forecasts as it did before it learned the test rows."""
    predictor = model.predictor
    if not isinstance(predictor, Predictor) or not spec.time:
        raise Refusal("The model does not forecast.")
    settings, layout = predictor.settings, predictor.settings.layout
    for known in layout.known:
        if known.column not in table.frame or (table.frame[known.column].dtype.kind == "f") == bool(
            known.levels
        ):
            raise Refusal(f"The model needs {quoted(known.column)}, which is gone or has another type.")
    ordered = order_series(table, spec.time, spec.series, settings.timezone)
    if (step := ordered.cadence.spell()) != layout.cadence.spell():
        raise Refusal(f"The model forecasts in steps of {layout.cadence.spell()}, and the data has {step}.")
    ordered = ordered.in_steps_of(layout.cadence)
    history = History.of(
        table, ordered, spec.needed_target, layout.known, (items["split"] == "test").to_numpy()
    )
    test = Test.of(history, layout.cadence, spec)
    if test.horizon > settings.horizon:
        raise Refusal(f"The model forecasts {settings.horizon} steps, and {test.horizon} are asked for.")
    forecasts = np.empty((3, len(test.origins), layout.ahead))
    is_new = positions_of(test.origins) >= settings.end
    latest = predictor.blend
    for blend, intervals, own in (
        (latest, settings.intervals, is_new),
        (latest.tested, settings.tested_intervals, ~is_new),
    ):
        if blend and own.any():
            forecasts[:, own] = blend.forecast(history.panel, test.origins[own], intervals)
    return test.sheet(ordered, *forecasts[:, :, : test.horizon])

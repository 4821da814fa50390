"""Trains a forecaster within a time budget: search, blend, test, and learn again up to the data's end."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.forecasting.diagnostics import diagnose
from noria_components.forecasting.evaluation import Test, most_origins
from noria_components.forecasting.history import History, Mask, describe_known
from noria_components.forecasting.intervals import choose_intervals, relative, widths_of
from noria_components.forecasting.layout import choose_horizon, choose_layout
from noria_components.forecasting.origins import Lessons, lessons_in, origins_before
from noria_components.forecasting.packing import describe, member_files, settle
from noria_components.forecasting.scoring import Judge, units_of
from noria_components.forecasting.search import Search
from noria_components.runtime.forecasting.blend import Blend, spread_of
from noria_components.runtime.forecasting.members import open_member
from noria_components.runtime.forecasting.panel import series_of
from noria_components.runtime.forecasting.settings import Layout
from noria_components.runtime.manifest import Matrix
from noria_components.series.ordering import order_series
from noria_components.tables.table import Table
from noria_components.training.records import MemberSummary, TrainingResult, TrainingSpec
from noria_components.training.study import Study
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

_REFIT_SHARE = 0.2
_CELLS_A_SECOND, _FEWEST_CELLS, _MOST_CELLS = 200_000, 500_000, 16_000_000
# For the test's forecasts, the files and the plots.
_CLOSING_S = 2.5


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    options = spec.options
    ordered = order_series(table, str(spec.time), spec.series, options.timezone)
    known = tuple(describe_known(table.frame[name]) for name in dict.fromkeys(options.known))
    history = History.of(table, ordered, spec.needed_target, known, (items["split"] == "test").to_numpy())
    _require_test_last(history)
    test, panel, trained = (
        Test.of(history, ordered.cadence, spec),
        history.panel,
        history.panel.take(history.training),
    )
    horizon = choose_horizon(options, ordered.cadence, trained.keys)
    layout = choose_layout(trained, ordered.cadence, horizon, known, bool(options.timezone))
    study = Study(table, items, spec, around, test.judge.metric)
    cells = int(np.clip(_CELLS_A_SECOND * spec.budget_s, _FEWEST_CELLS, _MOST_CELLS))
    lessons = partial(lessons_in, panel, layout, cells=cells, seed=spec.seed)

    held = history.validation(layout.ahead)
    validation = _validation(history, layout, held)
    judge = Judge(test.judge.metric, validation.truth, units_of(trained, ordered.cadence, validation.origins))
    search, began = Search(study, spec, validation, judge), time.monotonic()
    early = lessons(history.training & ~held)
    cutting_s = time.monotonic() - began
    search.run(early, _REFIT_SHARE * spec.budget_s + 2 * cutting_s + _CLOSING_S - 1)
    del early

    deadline = study.clock.deadline(_CLOSING_S)
    members = search.blend((deadline - time.monotonic() - 2 * cutting_s) / 2.5)
    values = search.values_of(members)
    intervals = choose_intervals(validation.windows, values, judge, options.coverage)
    tested = search.refit(members, lessons(history.training), (time.monotonic() + deadline) / 2)
    blend = Blend(
        layout, [(one.weight, open_member(one.learner.format, one.content)) for one in tested], intervals
    )
    testing = Lessons.at(panel, layout, test.origins, history.test)
    forecasts = blend.of(testing.windows)
    final = search.refit(tested, lessons(history.filled), deadline + 1)

    # The published margins take in the test's errors too, which are the latest and were never searched on.
    errors = [
        relative(np.abs(found - one.truth), spread_of(one.windows, intervals.spread))
        for found, one in ((values, validation), (forecasts[0], testing))
    ]
    intervals = intervals.model_copy(update={"widths": widths_of(np.vstack(errors), options.coverage)})
    settings = settle(table, spec, ordered, history, layout, horizon, final, intervals)
    study.save_model(outputs, describe(table, spec, settings), member_files(settings, history, final, tested))
    naive = _seasonal_naive(
        testing, min(layout.seasons or (1,), key=lambda one: judge.loss(_seasonal_naive(validation, one)))
    )
    forecasts, naive = forecasts[:, :, :horizon], naive[:, :horizon]
    return study.finish(
        outputs,
        validation_loss=judge.loss(values),
        test=test.judge.scores(*forecasts),
        baseline=test.judge.scores(naive),
        members=[
            MemberSummary(algorithm=one.learner.name, weight=one.weight, trial=one.trial.number)
            for one in final
        ],
        diagnostics=diagnose(testing, test.judge, forecasts, naive),
        warnings=_warnings(test),
    )


def _require_test_last(history: History) -> None:
    series, tested = series_of(history.panel.observed), history.is_test[history.filled]
    if (tested[:-1] & ~tested[1:] & (np.diff(series) == 0)).any():
        raise Refusal(
            "Some test rows are earlier than training rows of their series. A forecast is tested on what "
            "follows its training, so put only the latest rows into the file for --test."
        )


def _validation(history: History, layout: Layout, held: Mask) -> Lessons:
    origins = origins_before(history.panel, held, layout.ahead, most_origins(layout.ahead))
    if not len(origins) or not len(origins_before(history.panel, history.training & ~held, layout.ahead, 1)):
        raise Refusal(
            "Too few values follow one another to learn and validate a forecast. Add history without long "
            "gaps, or choose another --horizon."
        )
    return Lessons.at(history.panel, layout, origins, held)


def _seasonal_naive(lessons: Lessons, season: int) -> Matrix:
    return lessons.windows.past[:, np.arange(lessons.windows.layout.ahead) % season - season]


def _warnings(test: Test) -> Sequence[str]:
    reached = 1 + int(np.flatnonzero(~np.isnan(test.judge.truth).all(axis=0))[-1])
    if reached == test.horizon:
        return ()
    return (
        f"The test rows reach only {reached} of the {test.horizon} steps ahead, so the others are untested.",
    )

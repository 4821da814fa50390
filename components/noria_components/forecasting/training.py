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
from noria_components.forecasting.intervals import relative_errors, usual_error, widths_of
from noria_components.forecasting.layout import choose_layout
from noria_components.forecasting.origins import Lessons, lessons_in, origins_before
from noria_components.forecasting.packing import describe, member_files, settle
from noria_components.forecasting.scoring import Judge, units_of
from noria_components.forecasting.search import Candidate, Search
from noria_components.runtime.forecasting.blend import Blend
from noria_components.runtime.forecasting.members import open_member
from noria_components.runtime.forecasting.panel import series_of
from noria_components.runtime.forecasting.settings import Intervals, Layout
from noria_components.runtime.manifest import Matrix
from noria_components.series.ordering import order_series
from noria_components.tables.table import Table
from noria_components.training.records import MemberSummary, TrainingResult, TrainingSpec
from noria_components.training.study import Study
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

_REFIT_SHARE = 0.25
_CELLS_A_SECOND, _FEWEST_CELLS, _MOST_CELLS = 200_000, 500_000, 16_000_000
# For the files and the plots.
_CLOSING_S = 2.5


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    options = spec.options
    ordered = order_series(table, str(spec.time), spec.series, options.timezone)
    known = tuple(describe_known(table.frame[name]) for name in dict.fromkeys(options.known))
    history = History.of(table, ordered, spec.needed_target, known, (items["split"] == "test").to_numpy())
    _require_test_last(history)
    test = Test.of(history, ordered.cadence, spec)
    panel, trained, horizon = history.panel, history.panel.take(history.training), test.horizon
    layout = choose_layout(trained, ordered.cadence, horizon, known, bool(options.timezone))
    study = Study.of_table(table, items, spec, around, test.judge.metric)
    cells = int(np.clip(_CELLS_A_SECOND * spec.budget_s, _FEWEST_CELLS, _MOST_CELLS))
    lessons = partial(lessons_in, panel, layout, cells=cells, seed=spec.seed)

    held = history.validation(layout.ahead)
    validation = _validation(history, layout, held, most_origins(layout.ahead, spec.budget_s))
    judge = Judge(test.judge.metric, validation.truth, units_of(trained, ordered.cadence, validation.origins))
    search, began = Search(study, spec, validation, judge), time.monotonic()
    early = lessons(history.training & ~held)
    cutting_s = time.monotonic() - began
    search.run(early, _REFIT_SHARE * spec.budget_s + 2 * cutting_s + _CLOSING_S - 1)
    del early

    deadline = study.clock.deadline(_CLOSING_S)
    members = search.blend((deadline - time.monotonic() - 2 * cutting_s) / 3.5)
    values, began = search.values_of(members), time.monotonic()
    usual = usual_error(values, validation)
    outlook = _blend(layout, members).spread_out(panel, validation.origins, usual)
    errors = relative_errors(outlook, validation.truth)
    intervals = Intervals(widths=widths_of(errors, options.coverage), usual=usual)
    # The test's forecasts take as long as those did.
    tested = search.refit(members, lessons(history.training), (began + deadline) / 2)
    testing = Lessons.at(panel, layout, test.origins, history.test)
    outlook = _blend(layout, tested).spread_out(panel, test.origins, usual)
    forecasts = outlook.within(intervals)
    final = search.refit(tested, lessons(history.filled), deadline + 1)

    # The published margins take in the test's errors too, which are the latest and were never searched on.
    errors = np.vstack((errors, relative_errors(outlook, testing.truth)))
    published = Intervals(widths=widths_of(errors, options.coverage), usual=usual)
    settings = settle(table, spec, ordered, history, layout, horizon, final, published, intervals)
    study.save_model(outputs, describe(table, spec, settings), member_files(settings, history, final, tested))
    naive = _seasonal_naive(
        testing, min(layout.seasons or (1,), key=lambda one: judge.loss(_seasonal_naive(validation, one)))
    )
    forecasts, naive = forecasts[:, :, :horizon], naive[:, :horizon]
    return study.finish(
        outputs,
        validation_loss=judge.loss(values),
        test=test.scores(*forecasts),
        baseline=test.scores(naive),
        members=[
            MemberSummary(algorithm=one.learner.name, weight=one.weight, trial=one.trial.number)
            for one in final
        ],
        diagnostics=diagnose(testing, test.judge, forecasts, naive),
        warnings=_warnings(test),
    )


def _blend(layout: Layout, members: Sequence[Candidate]) -> Blend:
    return Blend(layout, [(one.weight, open_member(one.learner.format, one.content)) for one in members])


def _require_test_last(history: History) -> None:
    series, tested = series_of(history.panel.observed), history.is_test[history.filled]
    if (tested[:-1] & ~tested[1:] & (np.diff(series) == 0)).any():
        raise Refusal(
            "Some test rows are earlier than training rows of their series. A forecast is tested on what "
            "follows its training, so put only the latest rows into the file for --test."
        )


def _validation(history: History, layout: Layout, held: Mask, most: int) -> Lessons:
    origins = origins_before(history.panel, held, layout.ahead, most)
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

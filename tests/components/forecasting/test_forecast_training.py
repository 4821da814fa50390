import numpy as np
import pandas as pd
import pytest

from noria_components.forecasting.intervals import widths_of
from noria_components.kinds.forecasts import FORECASTING
from noria_components.runtime.forecasting.gaps import fill_gaps
from noria_components.training.surroundings import Surroundings
from noria_components.training.suspension import Suspended
from noria_core.errors import Refusal
from tests.sheets import scores_on


def test_every_algorithm_runs_and_learns_the_offers_that_seasonal_naive_is_fooled_by(trained):
    result = trained.result
    best = {trial.algorithm: trial.score for trial in sorted(result.trials, key=lambda one: -one.score)}
    assert set(best) == set(FORECASTING.algorithms)
    naive = best.pop("seasonal-naive")
    assert max(best.values()) < 0.8 * naive
    assert result.validation_loss <= min(best.values())
    assert result.test.loss < 0.5 * result.baseline.loss
    assert 0.7 < result.test.values["coverage"] < 0.92
    assert not result.warnings
    assert {"forecast.png", "error_by_step.png"} <= {file.name for file in trained.outputs.glob("plots/*")}


def test_the_gate_gets_the_scores_of_the_test_and_not_those_of_weights_that_saw_it(forecaster, shops):
    one = forecaster(shops, algorithms=("lightgbm",), trials=1, horizon=7)
    scores = scores_on(sheet := FORECASTING.evaluate(one.model, one.table, one.items, one.spec))
    assert (set(one.items["split"].iloc[sheet.rows]), len(set(sheet.rows))) == ({"test"}, scores.rows)
    assert scores.rows == one.result.test_rows
    assert scores.values == pytest.approx(one.result.test.values)
    (member,) = one.model.predictor.settings.members
    assert one.model.manifest.files[member.file] != one.model.manifest.files[member.tested]


def test_the_test_rows_have_no_say_in_the_search(forecaster, sales):
    frame = sales("one", 10).drop(columns="shop")
    changed = frame.assign(y=frame["y"].where(frame["time"] < "2023-07-28", 500.0))
    first, second = (forecaster(one, algorithms=("autoregression",)).result for one in (frame, changed))
    assert [trial.score for trial in first.trials] == [trial.score for trial in second.trials]
    assert second.test.loss > 10 * first.test.loss


def test_a_champion_is_scored_on_appended_rows_unless_it_answers_another_question(trained, read, sales):
    table, _, items = read(sales("big", 90_000, last="2023-12-31"))
    scores = FORECASTING.evaluate(trained.model, table, items, trained.spec).scores
    assert scores.values["mase"] < 0.5
    longer = trained.spec.options.model_copy(update={"horizon": 14})
    with pytest.raises(Refusal, match="forecasts 7 steps, and 14"):
        FORECASTING.evaluate(trained.model, table, items, trained.spec.model_copy(update={"options": longer}))
    table, _, items = read(sales("big", 90_000)[::7])
    with pytest.raises(Refusal, match="steps of 1 day, and the data has 1 week"):
        FORECASTING.evaluate(trained.model, table, items, trained.spec)


def test_test_rows_in_the_middle_of_a_series_are_refused(trained, tmp_path):
    items = trained.items.assign(split=np.where(trained.table.frame["time"].dt.month == 3, "test", "train"))
    with pytest.raises(Refusal, match="earlier than training rows"):
        FORECASTING.train(trained.table, items, trained.spec, tmp_path, None)


def test_a_suspended_search_goes_on_with_its_trials(forecaster, shops, tmp_path):
    def ask(progress):
        if len(progress.trials) == 2:
            around.suspension.asked.set()

    around, seen = Surroundings(tmp_path, tmp_path, ask), []
    with pytest.raises(Suspended):
        forecaster(shops, trials=3, around=around)
    result = forecaster(shops, trials=3, around=Surroundings(tmp_path, tmp_path, seen.append)).result
    assert (len(seen[0].trials), len(result.trials)) == (2, 3)


@pytest.mark.parametrize("algorithm", ["exponential-smoothing", "theta", "autoregression"])
def test_months_that_grow_by_their_season_are_continued(forecaster, algorithm):
    months = pd.period_range("2015-01", periods=84, freq="M")
    y = 100 * 1.01 ** np.arange(84) * (1 + 0.3 * np.sin(months.month * np.pi / 6))
    frame = pd.DataFrame({"time": months.astype(str), "y": y})
    model = forecaster(frame[:72], algorithms=(algorithm,), trials=4).model
    forecast = model.predict([{}])[0]["forecast"]
    assert [step["time"] for step in forecast] == [f"{month}-01" for month in months[72:]]
    assert [step["value"] for step in forecast] == pytest.approx(list(y[72:]), rel=0.08)
    assert model.predict([{"time": "2021-03"}])[0]["value"] == forecast[2]["value"]


def test_the_shortest_series_and_one_of_mostly_zeros_give_finite_forecasts(forecaster):
    years = pd.DataFrame({"time": range(2001, 2016), "y": np.arange(15.0) - 3})
    days = pd.date_range("2024-01-01", periods=200)
    rare = pd.DataFrame({"time": days, "y": np.isin(np.arange(200), [3, 150, 190]).astype(float)})
    for frame, expected in ((years, 12), (rare, 0)):
        (answer,) = forecaster(frame, algorithms=(), trials=1).model.predict([{}])
        assert answer["lower"] <= answer["value"] <= answer["upper"] < 100
        assert answer["value"] == pytest.approx(expected, abs=0.5)


def test_a_gap_is_filled_with_the_season_at_the_level_of_its_neighbours():
    whole = np.tile([1.0, 5.0, 3.0], (1, 6)) + np.repeat([0, 10], 9)
    holed = whole.copy()
    holed[0, [0, 13, 14]] = np.nan
    assert fill_gaps(holed, (3,))[0, 13:15] == pytest.approx(whole[0, 13:15], abs=2)
    assert (fill_gaps(holed, (3,))[~np.isnan(holed)] == whole[~np.isnan(holed)]).all()


def test_margins_are_conformal_quantiles_and_a_step_without_errors_borrows():
    errors = np.arange(1.0, 100)[:, None] * [1, 2, np.nan]
    assert widths_of(errors, 0.8) == (80, 160, 160)

import numpy as np
import pandas as pd
import pytest

from noria_components.algorithms.protocol import Data, Fit, Weights
from noria_components.kinds.tables import REGRESSION
from noria_components.runtime.manifest import Output
from noria_components.training import examples as examples_module
from noria_components.training import sizing
from noria_components.training.clock import Clock
from noria_components.training.examples import divide
from noria_components.training.judge import Judge
from noria_components.training.ladder import Ladder
from noria_components.training.options import Options
from noria_components.training.table_plan import plan_table

random = np.random.default_rng(0)
DAYS = pd.DataFrame(
    {"day": random.integers(0, 50, 600) * 1.0, "x": random.random(600), "y": random.random(600)}
)


def planned(task, tmp_path, frame, **spec):
    table, items, spec = task(frame, **spec)
    examples = divide(table.frame, items, spec, REGRESSION)
    return examples, plan_table(table, examples, spec, Clock(600, 0, tmp_path), None).data


def test_folds_by_time_learn_from_every_earlier_row_and_no_other(task, tmp_path):
    examples, data = planned(task, tmp_path, DAYS, time="day", inputs=("x",))
    days = DAYS["day"][examples.train.index].to_numpy()
    assert (len(data.folds), days[data.folds[0]].max()) == (5, 49)
    for fold in data.folds:
        assert data.rest(fold).tolist() == np.flatnonzero(days < days[fold].min()).tolist()


def test_later_targets_do_not_shape_the_features_of_earlier_rows(task, tmp_path):
    frame = DAYS.assign(shop=(np.arange(600) % 60).astype(str))
    examples, data = planned(task, tmp_path, frame, time="day")
    latest = examples.train.index[examples.fold == 0]
    frame.loc[latest, "y"] = frame.loc[latest[::-1], "y"].to_numpy()
    assert planned(task, tmp_path, frame, time="day")[1].features == pytest.approx(data.features)
    assert data.features[:, -1].std() > 0


@pytest.mark.parametrize(("days", "folds"), [([7.0], 5), ([np.nan], 5), ([1.0, 2.0], 1), ([np.nan, 2.0], 1)])
def test_a_time_with_few_values_still_gives_folds(task, tmp_path, days, folds):
    _, data = planned(task, tmp_path, DAYS.assign(day=np.resize(days, 600)), time="day")
    assert [len(data.rest(fold)) > 200 for fold in data.folds] == [True] * folds


def test_a_lone_fold_holds_out_whole_groups_and_no_more_rows_than_it_needs(task, monkeypatch):
    monkeypatch.setattr(examples_module, "_ENOUGH_HELD_OUT", 30)
    monkeypatch.setattr(examples_module, "_ENOUGH_GROUPS", 2)
    table, items, spec = task(DAYS)
    examples = divide(table.frame, items.assign(group=DAYS["day"].astype(str)), spec, REGRESSION)
    [fold], days = examples.folds(1), examples.train["day"].to_numpy()
    assert 30 <= len(fold) < 60
    assert not set(days[fold]) & set(np.delete(days, fold))


def test_only_a_table_that_is_large_for_its_budget_has_samples():
    assert sizing.sample_sizes(300, 800_000, 50) == (50_000, 200_000)
    assert sizing.sample_sizes(60, 25_000, 14) == sizing.sample_sizes(0.01, 5000, 14) == ()


def test_a_trial_gets_more_rows_while_it_is_among_the_best(task):
    table, items, spec = task(DAYS)
    examples = divide(table.frame, items, spec, REGRESSION)
    judge = Judge((), examples.target, len(examples.test), Options())
    ladder = Ladder(Data(np.zeros((500, 1)), (0,), np.zeros(500), 0, (np.arange(100),)), (25, 100), judge)

    def climb(errors, left_s=60):
        rows = []

        def learn(data, share):
            rows.append(len(data.rest(data.folds[0])))
            scores = np.full((100, 1), errors[len(rows) - 1])
            return Fit(Weights("trees", b"", Output(offset=(0,)), 1), scores, 1, refit_s=1)

        found = ladder.climb(learn, lambda: left_s)
        return rows, found.loss, found.pruned, found.fit.refit_s

    assert climb([5, 4, 3]) == ([25, 100, 400], 3, False, 1)
    assert climb([6]) == ([25], 6, True, 0)
    assert climb([4, 5]) == ([25, 100], 4, True, 0)
    assert climb([1], left_s=0) == ([25], 1, True, 0)


def test_pruned_trials_are_reported_and_resumed(task, run, frame, monkeypatch):
    monkeypatch.setattr(sizing, "_CELLS_PER_S", 0.1)
    monkeypatch.setattr(sizing, "_SMALLEST_SAMPLE", 40)
    asked = task(frame, options=Options(algorithms=("lightgbm",)))
    result = run(*asked, trials=4)
    assert (result.trials[0].state, {trial.state for trial in result.trials}) == (
        "complete",
        {"complete", "pruned"},
    )
    assert result.test.values["accuracy"] > 0.9
    assert run(*asked, trials=4).trials == result.trials
    hurried = run(*task(frame, budget_s=0.001))
    assert "learn from more than a sample of the rows" in hurried.warnings[-1]

import pytest

from noria_components.training.options import Options
from noria_components.training.records import TrainingSpec
from noria_components.training.study import Contender, Items, Study
from noria_components.training.surroundings import Surroundings
from noria_components.training.suspension import Suspended
from noria_core.errors import NoriaError


@pytest.fixture
def opened(tmp_path):
    def opened(budget_s=600, **options):
        spec = TrainingSpec(target=None, kind="any", inputs=(), budget_s=budget_s, options=Options(**options))
        around = Surroundings(tmp_path, tmp_path, lambda progress: None)
        return Study(Items("", (), 0), spec, around, "loss"), around

    return opened


def bowl(trial, number):
    return trial.suggest_float("x", -1, 1) ** 2


def broken(trial, number):
    raise ValueError("no luck")


def test_a_suspended_search_goes_on_with_its_next_starting_setting(opened):
    starts = [{"x": 0.5}, {"x": 0.25}, {"x": 0.0}]
    study, around = opened()

    def interrupted(trial, number):
        if number == 1:
            around.suspension.asked.set()
            study.tick()
        return bowl(trial, number)

    with pytest.raises(Suspended):
        study.search([Contender("bowl", interrupted, starts, 4)])
    resumed, _ = opened()
    assert resumed.search([Contender("bowl", bowl, starts, 4)])[0].number == 2
    assert [trial.params for trial in resumed.trials[:3]] == starts
    assert [trial.number for trial in resumed.trials] == [0, 1, 2, 3]


def test_with_no_time_one_trial_completes_and_the_untried_are_named(opened):
    study, _ = opened(budget_s=0.001)
    ranked = study.search([Contender("a", broken), Contender("b", bowl), Contender("c", bowl)])
    assert [trial.algorithm for trial in ranked] == ["b"]
    assert study.warnings == ["A trial of a failed: no luck", "The budget was too short to try c."]


def test_only_the_named_algorithms_run_and_their_failure_is_told(opened):
    study, _ = opened(algorithms=("a",))
    with pytest.raises(NoriaError, match=r"No trial gave a model.*no luck"):
        study.search([Contender("a", broken), Contender("b", bowl)])
    assert [trial.algorithm for trial in study.trials] == ["a"] * 3

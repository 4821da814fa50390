import threading
import time

import numpy as np
import pytest

from noria_components.algorithms.lightgbm import LightGBM
from noria_components.algorithms.protocol import Data, Fit, Weights
from noria_components.runtime.manifest import Output
from noria_components.training import search
from noria_components.training.ensemble import Candidate, choose_ensemble
from noria_components.training.hardware import has_gpu, thread_count
from noria_components.training.journal import Journal
from noria_core.errors import NoriaError


class Broken(LightGBM):
    def fit(self, params, data, time_is_up):
        raise MemoryError("out of memory")


def test_a_trial_that_never_ends_is_left_behind(task, run, frame, monkeypatch):
    stuck, release, finished = threading.Event(), threading.Event(), threading.Event()

    class Stuck(LightGBM):
        def fit(self, params, data, time_is_up):
            stuck.set()
            release.wait(120)
            finished.set()

    monotonic = time.monotonic
    monkeypatch.setattr(search, "load_extension", lambda _, name: LightGBM if name == "lightgbm" else Stuck)
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 600 * stuck.is_set())
    try:
        result = run(*task(frame), trials=10)
        assert not finished.is_set()
    finally:
        release.set()
    assert [trial.state for trial in result.trials] == ["complete", "failed"]
    assert result.test.values["accuracy"] > 0.9


def test_a_budget_that_is_already_spent_still_gives_a_model(task, run, frame):
    result = run(*task(frame, budget_s=0.001), trials=10)
    assert len(result.trials) == 1
    assert result.test.loss < result.baseline.loss
    assert result.warnings == (
        "The budget was too short to try xgboost, mlp, extra-trees, linear and random-forest.",
    )


def test_a_search_begins_with_the_best_settings_of_an_earlier_one(task, run, frame):
    earlier = {"random-forest": ({"feature_fraction": 0.9, "min_samples_leaf": 7},)}
    assert run(*task(frame, earlier=earlier), trials=1).best_settings() == earlier


def test_a_failing_algorithm_is_named_and_the_others_go_on(task, run, frame, monkeypatch):
    monkeypatch.setattr(search, "load_extension", lambda _, name: Broken if name == "lightgbm" else LightGBM)
    result = run(*task(frame), trials=3)
    assert [trial.state for trial in result.trials] == ["failed", "complete", "complete"]
    assert result.warnings[0] == "A trial of lightgbm failed: out of memory"


def test_the_training_fails_with_the_cause_when_every_trial_does(task, run, frame, monkeypatch):
    monkeypatch.setattr(search, "load_extension", lambda *_: Broken)
    with pytest.raises(NoriaError, match=r"No trial gave a model.*out of memory"):
        run(*task(frame))


def test_a_checkpoint_of_other_rows_is_not_resumed(task, run, frame):
    assert len(run(*task(frame), trials=2).trials) == 2
    assert len(run(*task(frame.iloc[:250]), trials=1).trials) == 1


def test_a_journal_that_was_killed_in_mid_write_opens_with_no_trial_running(tmp_path):
    Journal(tmp_path, 0).begin("lightgbm", LightGBM())
    (tmp_path / "journal.log.lock").symlink_to(tmp_path / "journal.log")
    with (tmp_path / "journal.log").open("a") as file:
        file.write('{"op_code":')
    assert Journal(tmp_path, 0).begin("lightgbm", LightGBM()).number == 1
    assert [trial.state for trial in Journal(tmp_path, 0).trials] == ["failed", "failed"]


@pytest.mark.parametrize(
    ("bound_us", "strict", "chosen"),
    [(10, False, {0}), (100, False, {0, 2}), (200, False, {0, 1}), (45, True, {2}), (10, True, {2})],
)
def test_the_ensemble_is_the_best_blend_that_the_cost_bound_allows(bound_us, strict, chosen):
    data = Data(np.zeros((2, 1)), (0,), np.zeros(2), 0, (np.arange(2),))

    def candidate(number, errors, cost_us):
        fit = Fit(Weights("trees", b"", Output(offset=(0,)), cost_us), np.array([errors]).T, 1)
        return Candidate(number, "lightgbm", {}, data.loss(fit.scores, data.held_out), fit)

    candidates = [candidate(0, [1.0, 0], 50), candidate(1, [-1.0, 0], 150), candidate(2, [0, 1.0], 40)]
    ensemble = choose_ensemble(candidates, data, Data.loss, bound_us, strict)
    assert {member.number for member in ensemble.members} == chosen
    assert sum(ensemble.weights) == pytest.approx(1)


def test_threads_and_device_follow_the_slot(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1, 2})
    for threads, devices, expected in [("5", "0", (5, True)), ("", "", (3, False))]:
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", devices)
        assert (thread_count(), has_gpu()) == expected


@pytest.mark.parametrize("has_driver", [True, False])
def test_a_card_that_cuda_cannot_use_is_warned_of_unless_it_is_only_declared(monkeypatch, capsys, has_driver):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("noria_core.nodes.cuda.has_driver", lambda: has_driver)
    assert (has_gpu(), "runs on the CPU" in capsys.readouterr().err) == (False, has_driver)

import json
import os
import subprocess
import sys
import threading
import time

import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from noria_components.algorithms.lightgbm import LightGBM
from noria_components.runtime import load_model
from noria_components.tables.table import save_table
from noria_components.training import job, search, searcher, shard_work
from noria_components.training.records import Progress, TrainingResult, TrialSummary
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard


@pytest.fixture
def shard_of(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr("noria_components.training.training.draw_plots", lambda *_: None)

    def create(table, items, spec, number=0, count=1):
        shard = Shard(job_folder(tmp_path, "training"), number)
        shard.create(spec.model_dump(mode="json"))
        shard.files.brief.write_text(json.dumps({"count": count}))
        save_table(table, shard.inputs / "table.parquet")
        items.to_parquet(shard.inputs / "items.parquet")
        return shard

    return create


def start(shard):
    command = [sys.executable, "-m", "noria_components.training.job"]
    environment = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def finish(shard, monkeypatch, trials):
    monkeypatch.setattr(search, "_MOST_TRIALS", trials)
    assert job.run(shard, time.monotonic()) == 0
    return TrainingResult.model_validate_json((shard.outputs / "result.json").read_bytes())


def test_a_killed_job_resumes_with_its_trials_and_its_time(shard_of, task, frame, monkeypatch, capsys):
    shard = shard_of(*task(frame))
    with start(shard) as process:
        first_line = process.stdout.readline()
        process.kill()
    assert first_line.startswith("Trial 0 (lightgbm): log_loss ")
    before = Progress.model_validate(shard.details())

    started = time.monotonic()
    result = finish(shard, monkeypatch, len(before.trials) + 2)
    resumed_s = time.monotonic() - started

    assert result.trials[: len(before.trials)] == before.trials
    assert len(result.trials) > len(before.trials)
    assert result.seconds > resumed_s
    lines = capsys.readouterr().out.splitlines()
    assert sum(line.startswith("Trial ") for line in lines) == len(result.trials)
    assert lines[-1].startswith("Trained in ")
    storage = JournalStorage(JournalFileBackend(str(next(shard.checkpoint.glob("*/journal.log")))))
    trials = [
        trial for study in storage.get_all_studies() for trial in storage.get_all_trials(study._study_id)
    ]
    assert optuna.trial.TrialState.RUNNING not in {trial.state for trial in trials}
    progress, best = json.loads(shard.files.progress.read_bytes()), shard.details()["best"]
    assert (progress["total"], progress["metrics"]) == (600, {"log_loss": best})
    assert not any(shard.job.shared.iterdir())


def test_a_refusal_is_recorded_and_exits_2(shard_of, task, frame):
    shard = shard_of(*task(frame.assign(y="yes")))
    with start(shard) as process:
        assert process.wait() == 2
    assert "only one class" in shard.files.refusal.read_text()
    assert not any(shard.outputs.iterdir())


def test_a_helpers_trial_reaches_the_model(shard_of, task, frame, monkeypatch):
    helper = shard_of(*task(frame), number=1, count=2)
    with start(helper) as process:
        assert process.stdout.readline().startswith("Trial (lightgbm): log_loss ")
        helper.files.notice.write_text("Another job needs the slot.")
        assert process.wait() == 0
    assert not any(helper.outputs.iterdir())

    # Shard 0 gets no trial of its own, so the model can only be the helper's.
    leader = shard_of(*task(frame), count=2)
    result = finish(leader, monkeypatch, 0)
    assert {(trial.shard, trial.state) for trial in result.trials} == {(1, "complete")}
    assert [trial.number for trial in result.trials] == list(range(len(result.trials)))
    answers = load_model(leader.outputs / "model").predict([{"x": 2, "noise": 0}, {"x": -2, "noise": 0}])
    assert [answer["label"] for answer in answers] == ["yes", "no"]

    late, published = shard_of(*task(frame), number=2, count=3), set(leader.job.shared.iterdir())
    monkeypatch.setattr(search, "_MOST_TRIALS", 1)
    assert job.run(late, time.monotonic()) == 0
    assert set(leader.job.shared.iterdir()) == published


@pytest.mark.parametrize(("quick", "kept"), [(True, 2), (False, 1)])
def test_a_suspended_job_keeps_only_whole_trials_and_resumes(shard_of, task, frame, monkeypatch, quick, kept):
    shard, yielding, cut_short = shard_of(*task(frame)), threading.Event(), threading.Event()
    wait = search.wait

    class Interrupted(LightGBM):
        def fit(self, params, data, time_is_up):
            fit = super().fit(params, data, time_is_up)
            shard.files.notice.write_text("Another job needs the slot.")
            while not (yielding.is_set() if quick else time_is_up()):
                time.sleep(0.01)
            cut_short.set()
            return fit

    def patient(futures, timeout):
        if timeout != search.YIELD_S:
            return wait(futures, timeout)
        yielding.set()
        return wait(futures, None if quick else 0)

    with monkeypatch.context() as patch:
        patch.setattr(
            search, "load_extension", lambda _, name: Interrupted if name != "lightgbm" else LightGBM
        )
        patch.setattr(search, "wait", patient)
        patch.setattr(job, "_SAVE_S", 60)
        assert job.run(shard, time.monotonic() - 100) == 0
        assert cut_short.wait(60)
    before = Progress.model_validate(shard.details())
    assert [trial.state for trial in before.trials] == ["complete"] * kept
    assert shard.files.heard.exists()
    assert shard.files.saved.exists()
    assert not any(shard.outputs.iterdir())

    shard.files.notice.unlink()
    monkeypatch.setattr(search, "load_extension", lambda *_: LightGBM)
    result = finish(shard, monkeypatch, 3)
    assert result.trials[:kept] == before.trials
    assert [trial.state for trial in result.trials] == ["complete"] * 3
    assert result.seconds > before.elapsed_s > 100


def test_a_job_that_is_suspended_in_its_refit_refits_when_it_resumes(shard_of, task, frame, monkeypatch):
    shard, refits = shard_of(*task(frame)), []

    class Interrupted(LightGBM):
        def refit(self, params, data, fit, time_is_up):
            refits.append(params)
            if len(refits) == 1:
                shard.files.notice.touch()
                while not time_is_up():
                    time.sleep(0.01)
            return fit.weights

    monkeypatch.setattr(search, "load_extension", lambda *_: Interrupted)
    monkeypatch.setattr(search, "_MOST_TRIALS", 1)
    assert job.run(shard, time.monotonic()) == 0
    assert not any(shard.outputs.iterdir())
    shard.files.notice.unlink()
    assert job.run(shard, time.monotonic() - 600) == 0
    assert (shard.outputs / "result.json").exists()
    assert len(refits) == 2


def test_a_notice_is_heeded_while_the_features_are_computed(shard_of, task, frame, monkeypatch):
    shard, release = shard_of(*task(frame)), threading.Event()

    def stuck(*_):
        shard.files.notice.touch()
        release.wait(120)
        raise MemoryError

    monkeypatch.setattr(searcher, "plan_table", stuck)
    try:
        assert job.run(shard, time.monotonic()) == 0
    finally:
        release.set()


def test_the_checkpoint_is_marked_when_it_has_grown_and_not_too_often(shard_of, task, frame, monkeypatch):
    shard = shard_of(*task(frame))
    tell, marks = shard_work.Teller(shard), []
    trial = TrialSummary(number=0, algorithm="mlp", params={}, score=1, state="complete", seconds=1)
    monkeypatch.setattr(Shard, "mark_saved", lambda _: marks.append(time.monotonic()))
    for now, trials in [(0, 1), (20, 1), (21, 2), (22, 3), (40, 3), (90, 3)]:
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        tell(Progress(elapsed_s=now, budget_s=99, metric="rmse", trials=(trial,) * trials, best=1))
    assert marks == [21, 40]

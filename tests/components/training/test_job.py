import os
import subprocess
import sys
import time

import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from noria_components.tables.table import save_table
from noria_components.training import job, search
from noria_components.training.records import Progress, TrainingResult
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard


@pytest.fixture
def shard_of(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def create(table, items, spec):
        shard = Shard(job_folder(tmp_path, "training"))
        shard.create(spec.model_dump(mode="json"))
        save_table(table, shard.inputs / "table.parquet")
        items.to_parquet(shard.inputs / "items.parquet")
        return shard

    return create


def start(shard):
    command = [sys.executable, "-m", "noria_components.training.job"]
    environment = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_a_killed_job_resumes_with_its_trials_and_its_time(shard_of, task, frame, monkeypatch, capsys):
    shard = shard_of(*task(frame))
    with start(shard) as process:
        first_line = process.stdout.readline()
        process.kill()
    assert first_line.startswith("Trial 0 (lightgbm): log_loss ")
    before = Progress.model_validate(shard.details())

    monkeypatch.setattr(search, "_MOST_TRIALS", len(before.trials) + 2)
    started = time.monotonic()
    assert job.run(shard, started) == 0
    resumed_s = time.monotonic() - started

    result = TrainingResult.model_validate_json((shard.outputs / "result.json").read_bytes())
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


def test_a_refusal_is_recorded_and_exits_2(shard_of, task, frame):
    shard = shard_of(*task(frame.assign(y="yes")))
    with start(shard) as process:
        assert process.wait() == 2
    assert "only one class" in shard.files.refusal.read_text()
    assert not any(shard.outputs.iterdir())

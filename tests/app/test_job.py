"""`noria.job`, as a script uses it."""

import inspect
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from noria import Refusal, distributed, job
from noria_core.jobs.records import Progress
from tests.shards import launch, meeting, prepare


@pytest.fixture
def become(tmp_path, monkeypatch):
    """Makes this process a shard that has just started."""

    def start(launch, datasets=None, **more):
        shard, variables = prepare(tmp_path, launch, datasets)
        for name, value in (variables | more).items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(job, "_position", {"step": 0, "total": None})
        monkeypatch.setattr(job, "_metrics", {})
        job._shard.cache_clear()
        return shard

    yield start
    job._shard.cache_clear()


def progress(shard):
    return Progress.model_validate_json(shard.files.progress.read_bytes())


def save(text):
    with job.checkpoint() as folder:
        (folder / "state").write_text(text)


@pytest.mark.parametrize("items", [0, 2, 23])
@pytest.mark.parametrize("kind", [list, np.array, lambda items: pd.DataFrame({"n": items})])
def test_the_parts_of_all_processes_hold_each_item_once(become, items, kind):
    parts = []
    for number, process in np.ndindex(3, 2):
        become(launch(number, 3), LOCAL_RANK=process, LOCAL_WORLD_SIZE=2)
        assert (job.number(), job.count()) == (number, 3)
        parts.append(np.ravel(job.part(kind(range(items)))).tolist())
    assert sorted(item for part in parts for item in part) == list(range(items))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_a_shard_sees_its_slot_and_its_datasets(become, tmp_path):
    become(launch(gpus=1), {"churn": str(tmp_path / "copy")})
    assert job.slot() == job.Slot("here", 1, 512, 0, (job.Gpu(0, "nvidia", "A100", 1, 40),))
    assert job.dataset("churn") == tmp_path / "copy"
    with pytest.raises(Refusal, match=r'no dataset "chrun"\. It has: churn'):
        job.dataset("chrun")


@pytest.mark.filterwarnings("error")
def test_reports_take_scalars_of_any_library_and_keep_what_is_left_out(become):
    import torch

    shard = become(launch())
    job.report(np.int64(1), 10, loss=torch.tensor(2.0, requires_grad=True) * 2, **{"val/f1": np.float32(0.5)})
    job.report(2, lost=math.nan, far=np.array([-np.inf]))
    expected = {"loss": 4, "val/f1": 0.5, "lost": None, "far": None}
    assert progress(shard) == Progress(step=2, total=10, metrics=expected)
    job.report(0, 0)
    assert progress(shard).total is None


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ({"step": -1}, "`step` is -1"),
        ({"total": math.nan}, "`total` is nan"),
        ({"loss": np.zeros(3)}, "`loss` must be one number"),
        ({"loss": None}, "`loss` must be one number"),
        ({"top@5": 1}, "cannot name a metric"),
        ({"../a": 1}, "cannot name a metric"),
        ({f"m{n}": 1 for n in range(50)}, "at most 50 metrics"),
    ],
)
def test_a_wrong_report_is_refused_and_spoils_no_later_one(become, report, cause):
    shard = become(launch())
    job.report(1, 2, good=1)
    with pytest.raises(Refusal, match=cause):
        job.report(**report)
    job.report()
    assert progress(shard) == Progress(step=1, total=2, metrics={"good": 1})


def test_a_restart_finds_the_checkpoint_and_the_progress_that_went_with_it(become):
    shard = become(launch())
    assert job.resume() is None
    job.report(3, 9, loss=0.5)
    save("first")
    marked = shard.files.saved.read_text()
    save("second")
    assert shard.files.saved.read_text() != marked
    job.report(4, loss=0.4)
    become(launch())
    assert (job.resume() / "state").read_text() == "second"
    assert progress(shard) == Progress(step=3, total=9, metrics={"loss": 0.5})


@pytest.mark.parametrize(
    ("together", "resumed", "models"),
    [(True, ["0.0", "0.0"], ["0.0"]), (False, ["0.0", "1.0"], ["0.0", "1.0"])],
)
def test_only_a_leading_process_keeps_checkpoints_and_models(become, tmp_path, together, resumed, models):
    place, found = meeting() if together else None, []
    for number, process in np.ndindex(2, 2):
        become(launch(number, 2, gathering=place), LOCAL_RANK=process, LOCAL_WORLD_SIZE=2)
        save(f"{number}.{process}")
        (job.register("churn") / "MLmodel").write_text(f"{number}.{process}")
        found += [(job.resume() / "state").read_text()] * process
    assert found == resumed
    assert sorted(file.read_text() for file in tmp_path.glob("*/outputs/models/churn/MLmodel")) == models


def test_an_exit_inside_the_block_says_that_the_checkpoint_is_discarded(become, capsys):
    become(launch())
    with pytest.raises(SystemExit), job.checkpoint():
        sys.exit()
    assert (job.resume(), "checkpoint was discarded" in capsys.readouterr().err) == (None, True)


def test_a_card_that_cuda_cannot_use_is_refused(become, monkeypatch):
    become(launch(gpus=1))
    monkeypatch.setattr("noria_core.nodes.cuda.has_driver", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(Refusal, match="cannot use CUDA"):
        distributed.join.__wrapped__()


def test_registering_again_empties_the_folder_and_a_name_must_be_a_code(become):
    become(launch())
    (job.register("churn") / "half").touch()
    assert list(job.register("churn").iterdir()) == []
    with pytest.raises(Refusal, match="lower-case letters"):
        job.register("../My model")


def test_the_node_can_tell_that_a_script_listens_and_that_it_has_heard(become):
    files = become(launch()).files
    assert (job.should_suspend(), files.listening.exists(), files.heard.exists()) == (False, True, False)
    files.notice.touch()
    assert (job.should_suspend(), files.heard.exists()) == (True, True)


OUTSIDE = """
import os
from noria import job

data, saved = job.dataset("words"), job.resume()
os.chdir(data)
with job.checkpoint() as folder:
    (folder / "runs").write_text((saved / "runs").read_text() + "x" if saved else "x")
job.report(1, 1)
(job.register("words") / "MLmodel").touch()
print(job.number(), job.count(), job.part("abc"), job.slot().gpus, job.should_suspend())
print((job.resume() / "runs").read_text())
"""


def test_a_script_runs_outside_noria_with_only_the_standard_library(tmp_path):
    def run():
        packages = ":".join(
            str(Path(sys.modules[name].__file__).parents[1]) for name in ("noria", "noria_core")
        )
        command, variables = [sys.executable, "-S", "-c", OUTSIDE], {"PYTHONPATH": packages}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    data = tmp_path / ".noria-job" / "datasets" / "words"
    assert f"put its files in {data}" in run().stderr
    data.mkdir(parents=True)
    assert [run().stdout for _ in range(2)] == ["0 1 abc () False\nx\n", "0 1 abc () False\nxx\n"]
    assert (tmp_path / ".noria-job/shard-0/outputs/models/words/MLmodel").exists()


@pytest.mark.parametrize("module", [job, distributed])
def test_every_public_name_and_parameter_is_in_the_reference(module):
    page = (Path(__file__).parents[2] / "docs" / "job-protocol.md").read_text(encoding="utf-8")
    defined = [one for one in vars(module).values() if getattr(one, "__module__", "") == module.__name__]
    assert {one.__name__ for one in defined if one.__name__[0] != "_"} <= set(module.__all__)
    for name in module.__all__:
        row = re.search(rf"^\| `{module.__name__.partition('.')[2]}\.{name}\b.*", page, re.M)
        assert row, name
        assert [one for one in inspect.signature(getattr(module, name)).parameters if one not in row[0]] == []

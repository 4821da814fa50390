"""The process that watches the worker, with a worker that does as its test says."""

import sys

import psutil
import pytest

from noria_components.optimising.job import run
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import Shard

_WORKER = """
import os, signal, subprocess, sys, time
from pathlib import Path
from noria_components.optimising.attempts import Attempts, Fatal
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import Shard

shard = Shard(JobFolder(Path(sys.argv[1])))
def hang():
    (shard.outputs / "child").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
    shard.files.notice.touch()
    time.sleep(600)
for name, seconds, work in [{}]:
    try:
        with Attempts(shard.checkpoint).making(name, seconds):
            work()
        (shard.outputs / name).write_text("done")
    except Fatal as fate:
        (shard.outputs / name).write_text(str(fate))
{}
"""


@pytest.fixture
def shard(tmp_path):
    (made := Shard(JobFolder(tmp_path))).create({})
    return made


def watched(shard, attempts="", afterwards=""):
    return run(shard, [sys.executable, "-c", _WORKER.format(attempts, afterwards), shard.job.root])


def test_what_ends_a_worker_is_blamed_and_the_next_goes_on(shard):
    attempts = """
    ("crash", 600, lambda: signal.raise_signal(signal.SIGTERM)),
    ("memory", 600, lambda: signal.raise_signal(signal.SIGKILL)),
    ("slow", 0, lambda: time.sleep(600)),
    ("sound", 600, list)"""
    assert watched(shard, attempts) == 0
    assert {file.name: file.read_text() for file in shard.outputs.iterdir()} == {
        "crash": "Its process crashed (Terminated).",
        "memory": "Its process was killed, most likely for want of memory.",
        "slow": "It was still running when the budget ended.",
        "sound": "done",
    }


def test_a_suspension_ends_every_process_and_blames_nothing(shard):
    assert watched(shard, '("long", 600, hang)') == 0
    assert shard.files.heard.exists()
    assert shard.files.saved.exists()
    child = int((shard.outputs / "child").read_text())
    running = [one for one in psutil.process_iter() if one.pid == child and one.status() != "zombie"]
    assert not psutil.wait_procs(running, 60)[1]
    shard.files.notice.unlink()
    assert watched(shard, '("long", 600, list)') == 0
    assert (shard.outputs / "long").read_text() == "done"


@pytest.mark.parametrize(("ending", "code"), [("1 / 0", 1), ("shard.refuse('No.'); sys.exit(2)", 2)])
def test_a_failure_outside_any_attempt_is_the_job_s(shard, ending, code):
    assert watched(shard, afterwards=ending) == code

"""The live loop and the subprocess engine, with real processes on a declared node."""

import psutil
import pytest

from noria.services import processes
from noria_core.errors import Refusal
from noria_core.jobs import queue
from noria_core.jobs.records import JobRequest, JobState, Needs
from noria_plugins.scheduler.loop import Scheduler
from tests.waiting import eventually

# The second child leaves the session, and the third forgets its environment.
FAMILY = (
    "sleep 600 & a=$!; setsid sleep 600 & b=$!; env -i sleep 600 & echo $$ $a $b $! > new; mv new pids; wait"
)


class Node:
    def __init__(self, context):
        self.context, self.scheduler = context, Scheduler(context.settings)

    def submit(self, key, script, **needs):
        request = JobRequest(key=key, command=["sh", "-c", script], needs=Needs(**needs))
        return queue.submit(self.context, request)

    def until(self, job, state):
        eventually(lambda: self.scheduler.step() or queue.status(self.context, job).state is state, 0.05)
        return queue.status(self.context, job)

    def shard(self, key):
        return queue.shard_of(self.context.settings.paths, self.context.workspace, key)

    def family(self, key):
        file = self.shard(key).folder / "pids"
        eventually(lambda: self.scheduler.step() or file.exists(), 0.05)
        return [psutil.Process(int(pid)) for pid in file.read_text().split()]


@pytest.fixture
def node(monkeypatch, request):
    monkeypatch.setenv("NORIA_CPUS", "4")
    monkeypatch.setenv("NORIA_GPUS", '[{"memory_mb": 8192}, {"memory_mb": 8192}]')
    node = Node(request.getfixturevalue("context"))
    yield node
    processes.end(lambda: processes.of_home(node.context.settings.paths), patience=1)


def test_a_job_sees_its_slot_and_no_credentials(node, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__FERNET_KEY", "hush")
    node.submit("holder", "sleep 600", gpus=1)
    node.until(node.submit("second", "env", cpus=3, gpus=1), JobState.SUCCEEDED)
    node.until(node.submit("third", "env"), JobState.SUCCEEDED)
    second, third = (node.shard(key).log.read_text().splitlines() for key in ("second", "third"))
    assert {"CUDA_VISIBLE_DEVICES=1", "OMP_NUM_THREADS=3"} <= set(second)
    assert {"CUDA_VISIBLE_DEVICES=", "OMP_NUM_THREADS=1"} <= set(third)
    assert not any("hush" in line for line in second)


def test_a_job_inherits_what_a_download_needs(node, monkeypatch):
    for name in (names := ("HF_ENDPOINT", "ALL_PROXY", "SSL_CERT_FILE", "NORIA_ENCODERS")):
        monkeypatch.setenv(name, "theirs")
    node.until(node.submit("job", "env"), JobState.SUCCEEDED)
    assert {f"{name}=theirs" for name in names} <= set(node.shard("job").log.read_text().splitlines())


def test_a_job_that_can_never_fit_is_refused_at_once(node):
    with pytest.raises(Refusal, match="GPUs: 3 asked, 2 there"):
        node.submit("greedy", "true", gpus=3)


@pytest.mark.parametrize("ending", ["killed", "cancelled"])
def test_a_job_that_is_ended_takes_its_children_along_and_frees_its_slot(node, ending):
    first, second = node.submit("first", FAMILY, cpus=4), node.submit("second", "true")
    family = node.family("first")
    assert "too little is free" in node.until(second, JobState.WAITING).reason
    if ending == "killed":
        family[0].kill()
        assert "SIGKILL" in node.until(first, JobState.FAILED).reason
    else:
        queue.cancel(node.context, first)
        node.until(first, JobState.CANCELLED)
    assert processes.wait_for(family, 5) == []
    node.until(second, JobState.SUCCEEDED)


def test_a_restarted_scheduler_adopts_a_running_job_and_reads_its_status(node):
    job = node.submit("work", "until test -e go; do sleep 0.05; done; exit 3")
    node.until(job, JobState.RUNNING)
    node.scheduler = Scheduler(node.context.settings)
    node.until(job, JobState.RUNNING)
    (node.shard("work").folder / "go").touch()
    assert node.until(job, JobState.FAILED).reason == "it exited with status 3"


def test_another_try_replaces_a_running_one_and_finished_work_is_not_redone(node):
    node.submit("work", FAMILY)
    family = node.family("work")
    again = node.submit("work", "true")
    node.until(again, JobState.SUCCEEDED)
    assert processes.wait_for(family, 0) == []
    assert node.submit("work", "false") == again

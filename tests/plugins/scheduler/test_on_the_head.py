"""The live loop with real processes, on a head with declared GPUs."""

import psutil
import pytest

from noria.services import processes
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.jobs.resources import SlotRequest
from noria_plugins.scheduler.loop import Scheduler
from tests.waiting import eventually

# The second child leaves the session, and the third forgets its environment.
FAMILY = (
    "sleep 600 & a=$!; setsid sleep 600 & b=$!; env -i sleep 600 & echo $$ $a $b $! > new; mv new pids; wait"
)


class Head:
    def __init__(self, context):
        self.context, self.scheduler = context, Scheduler(context.settings)

    def submit(self, key, script, **asked):
        request = SlotRequest(memory="64MiB", **asked).job(key=key, command=["sh", "-c", script])
        return queue.submit(self.context, request)

    def until(self, job, state):
        eventually(lambda: self.scheduler.step() and queue.status(self.context, job).state is state, 0.05)
        return queue.status(self.context, job)

    def shard(self, key):
        return queue.lead_shard(self.context, key)

    def family(self, key):
        file = self.shard(key).files.root / "pids"
        eventually(lambda: self.scheduler.step() and file.exists(), 0.05)
        return [psutil.Process(int(pid)) for pid in file.read_text().split()]


@pytest.fixture
def head(monkeypatch, request):
    monkeypatch.setenv("NORIA_CPUS", "4")
    monkeypatch.setenv("NORIA_GPUS", '[{"memory_mb": 8192}, {"memory_mb": 8192}]')
    head = Head(request.getfixturevalue("context"))
    yield head
    head.scheduler.close()
    processes.end(lambda: processes.of_home(head.context.settings.paths), patience=1)


def test_a_job_sees_its_slot_and_no_credentials(head, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__FERNET_KEY", "hush")
    holder = head.until(head.submit("holder", "sleep 600", gpus=1), JobState.RUNNING)
    head.until(head.submit("second", "env", cpus=3, gpus=1), JobState.SUCCEEDED)
    seen = head.shard("second").job.log(0).read_text().splitlines()
    assert {f"CUDA_VISIBLE_DEVICES={1 - holder.slot.gpus[0].number}", "OMP_NUM_THREADS=3"} <= set(seen)
    assert not any("hush" in line for line in seen)


@pytest.mark.parametrize("ending", ["killed", "cancelled"])
def test_a_job_that_is_ended_takes_its_children_along_and_frees_its_slot(head, ending):
    first = head.submit("first", FAMILY, cpus=4)
    family = head.family("first")
    second = head.submit("second", "true")
    assert head.until(second, JobState.WAITING).place == 1
    if ending == "killed":
        family[0].kill()
        assert "SIGKILL" in head.until(first, JobState.FAILED).reason
    else:
        queue.cancel(head.context, first)
        head.until(first, JobState.CANCELLED)
    assert processes.wait_for(family, 0) == []
    head.until(second, JobState.SUCCEEDED)


def test_a_restarted_scheduler_adopts_a_running_job_and_reads_its_status(head):
    job = head.submit("work", "echo $$ > new; mv new pids; until test -e go; do sleep 0.05; done; exit 3")
    head.family("work")
    head.scheduler.close()
    head.scheduler = Scheduler(head.context.settings)
    head.until(job, JobState.RUNNING)
    (head.shard("work").files.root / "go").touch()
    assert head.until(job, JobState.FAILED).reason == "it exited with status 3"


def test_a_job_that_was_ended_with_the_services_runs_again_when_they_are_back(head):
    job = head.submit("work", "test -e pids || { echo $$ > new; mv new pids; sleep 600; }")
    head.family("work")
    processes.end(lambda: processes.of_home(head.context.settings.paths), patience=30)
    head.until(job, JobState.SUCCEEDED)

"""What people do in Airflow itself, and to a job from outside."""

import psutil

from noria.services import processes
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.names import qualified
from noria_core.settings import Service
from noria_pipelines.runs.airflow import DagRun
from tests.people import calling
from tests.samples import TARGET, customers, saved
from tests.waiting import eventually


def airflow(team, method, path, body=None):
    """As a developer of the team."""
    with calling(team.context.settings.url_of(Service.AIRFLOW), team.developer.token) as client:
        url = f"/api/v2/dags/{qualified(team.code, 'data_to_market')}{path}"
        return client.request(method, url, json=body).raise_for_status().json()


def job_processes(team):
    found = processes.of_home(team.context.settings.paths)
    return [process for process in found if _is_in(process, team.context.folder / "jobs")]


def _is_in(process, folder):
    try:
        return process.cwd().startswith(str(folder))
    except psutil.Error:
        return False


def searching(team, run, after=0):
    def has_begun(status):
        running = status.job and status.job.id > after and status.job.state is JobState.RUNNING
        return running and status.steps["train"] == "deferred" and status.progress and status.progress.trials

    return team.wait(run, has_begun)


def test_a_killed_job_resumes_and_failing_its_task_frees_the_slot(team, tmp_path):
    run = team.start(saved(customers(20_000), tmp_path / "a.csv"), target=TARGET, budget=3600, cpus=1)
    before = searching(team, run)
    max(job_processes(team), key=psutil.Process.create_time).kill()
    after = searching(team, run, after=before.job.id)
    assert queue.status(team.context, before.job.id).state is JobState.FAILED
    assert after.progress.trials[0] == before.progress.trials[0]
    log = str(airflow(team, "GET", f"/dagRuns/{run}/taskInstances/train/logs/1"))
    assert "Slot granted: 1 cores" in log
    assert "Trial 0 (lightgbm)" in log

    airflow(
        team,
        "POST",
        "/clearTaskInstances",
        {"dag_run_id": run, "task_ids": ["train"], "dry_run": False, "only_failed": False},
    )
    last = searching(team, run, after=after.job.id)
    assert queue.status(team.context, after.job.id).state is JobState.CANCELLED

    airflow(team, "PATCH", f"/dagRuns/{run}/taskInstances/train", {"new_state": "failed"})
    eventually(lambda: queue.status(team.context, last.job.id).state is JobState.CANCELLED)
    assert job_processes(team) == []
    assert team.wait(run).state == "failed"


def test_the_form_offers_the_inbox_and_its_values_start_a_run(team):
    saved(customers(), team.context.folder / "inbox/客户.csv")
    DagRun(team.context, "")._parsed_dag()

    def with_files():
        """Airflow may have parsed the new workspace just before the file was there."""
        params = airflow(team, "GET", "/details")["params"]
        return params and params["file"]["schema"]["enum"] != [None] and params

    form = eventually(with_files, every=1)
    assert form["file"]["schema"]["enum"] == [None, "客户.csv"]
    filled = {name: param["value"] for name, param in form.items()} | {
        "file": "客户.csv",
        "target": TARGET,
        "budget": 1,
    }
    run = airflow(team, "POST", "/dagRuns", {"logical_date": None, "conf": filled})["dag_run_id"]
    eventually(lambda: [one for one in team.client.trainings.list() if one["state"] != "pending"])
    status = team.wait(run)
    assert (status.state, status.listing.name, status.listing.version) == ("trained", "客户", 1)
    assert status.created_by == team.developer.username

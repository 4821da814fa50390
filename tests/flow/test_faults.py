"""A few faults of the drill, on the shared stack. `make bench NAME=faults` runs a hundred."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from benchmarks.faults.audit import miscounts
from benchmarks.faults.drill import Drill
from benchmarks.faults.installation import Installation
from benchmarks.faults.plan import MAIN_VICTIMS, WORKER, Fault, Step, plans
from benchmarks.faults.results import Breach, Results
from noria_core.database.base import now
from noria_core.settings import Service
from noria_core.stores import database_of
from noria_pipelines.labelling import studio
from noria_pipelines.registry import client as registry


def database(stack, service):
    return closing(sqlite3.connect(database_of(stack, service).file, timeout=60, isolation_level=None))


def test_the_first_faults_of_a_seed_meet_each_main_victim_in_each_step():
    planned = [
        Fault(victim, step)
        for plan in plans(7, 50).values()
        for step, victims in plan.items()
        for victim in victims[:4]
    ]
    assert len({(one.main_victim, one.step) for one in planned}) == len(MAIN_VICTIMS) * len(Step) == 88
    assert plans(7, 50) == plans(7, 50) != plans(8, 50)


@pytest.mark.alone(2)
def test_a_flow_outlasts_three_kills_with_nothing_lost_doubled_or_leaked(team, stack, tmp_path):
    plan = {Step.INGEST: [WORKER], Step.VOTE: ["label-studio"], Step.TRAIN: ["portal"]}
    where, results = Installation("kills", stack, team.code), Results()
    drill = Drill(where, plan, 0, tmp_path, results)
    while len(results.faults) < len(plan) and len(results.flows) < 3:
        drill.run_flow(len(plan))
    assert (len(results.faults), results.breaches, results.failures, results.mended) == (3, [], [], [])

    logged = b"".join(file.read_bytes() for file in stack.paths.logs.glob("airflow-scheduler.log*"))
    assert b"has died, so the scheduler starts afresh" in logged
    with database(stack, Service.AIRFLOW) as airflow:
        alive = airflow.execute("SELECT job_type FROM job WHERE state = 'running'").fetchall()
    assert alive.count(("SchedulerJob",)) == 1

    flow = drill.flows[-1]
    flow.votes.add(0)
    with studio.connect(stack) as client:
        client.annotations.create(flow.tasks()[0][1]["id"], result=[], ground_truth=False)
    assert [kind for kind, _ in miscounts(flow)] == [Breach.DOUBLED, Breach.LOST]


def test_a_vote_that_fails_half_way_is_not_stored(stack):
    with studio.connect(stack) as client, database(stack, Service.LABEL_STUDIO) as store:
        project = client.projects.create(title="Half a vote").id
        try:
            task = client.tasks.create(project=project, data={"text": "a"}).id
            store.execute(
                f"CREATE TRIGGER failing BEFORE UPDATE ON task WHEN NEW.id = {task} "
                "AND NEW.total_annotations BEGIN SELECT RAISE(ABORT, 'cut off'); END"
            )
            with pytest.raises(studio.ApiError, match="cut off"):
                client.annotations.create(task, result=[])
            assert client.annotations.list(task) == []
        finally:
            store.execute("DROP TRIGGER IF EXISTS failing")
            client.projects.delete(project)


def test_a_request_that_mlflow_gets_twice_leaves_one_run_and_one_version(team, monkeypatch):
    with registry.connect(team.context) as client:
        for name in ("create_run", "create_model_version"):
            once = getattr(client, name)
            monkeypatch.setattr(client, name, lambda *a, once=once, **k: once(*a, **k) and once(*a, **k))
        run = registry.run_with_tag(client, "twice", ("noria.training", "1"), {}, now())
        assert registry.version_of_run(client, "twice", run, "", {}) == 1
        experiment = client.get_run(run).info.experiment_id
        assert [one.info.run_id for one in client.search_runs([experiment])] == [run]
        assert len(client.search_model_versions("name = 'twice'")) == 1


def test_votes_are_counted_while_and_after_other_projects_are_deleted(stack):
    with (
        studio.connect(stack) as client,
        database(stack, Service.LABEL_STUDIO) as store,
        ThreadPoolExecutor(12) as callers,
    ):
        kept, *others = (client.projects.create(title=f"Overlap {number}").id for number in range(7))
        last, *tasks = (client.tasks.create(project=kept, data={"text": "a"}).id for _ in range(7))
        # All twelve requests queue behind this lock, so that they overlap.
        store.execute("BEGIN IMMEDIATE")
        calls = [callers.submit(client.projects.delete, one) for one in others]
        calls += [callers.submit(client.annotations.create, one, result=[]) for one in tasks]
        wait(calls, timeout=1)
        store.execute("COMMIT")
        for call in calls:
            call.result()
        client.annotations.create(last, result=[])
        assert studio.counts_of(client, [kept, *others]) == {kept: (7, 7)}
        client.projects.delete(kept)

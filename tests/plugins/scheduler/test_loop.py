"""The live loop, against scripted nodes."""

from collections import Counter
from datetime import timedelta
from itertools import product

import pytest
from sqlalchemy import select

from noria_core.database.tables import Cluster, Grant, JobShard
from noria_core.errors import Conflict, Refusal, Unauthenticated
from noria_core.jobs.grants import open_grant
from noria_pipelines.cluster import clusters, nodes
from noria_pipelines.cluster.records import NodeChange, QuotaTerms
from noria_pipelines.jobs import steering
from noria_pipelines.jobs.records import JobMove
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.sizing import training_request
from tests.people import new_workspace


def test_shares_of_one_card_run_side_by_side_and_the_rest_wait_in_order(farm):
    node = farm.add("a")
    jobs = [farm.submit(gpus=0.5), farm.submit(gpus=0, gpu_memory="10GiB"), farm.submit(), farm.submit()]
    shares = [(one.slot.gpus[0].fraction, one.slot.gpus[0].memory_mb) for one in node.running]
    assert shares == [(0.5, 20_480), (0.25, 10_240)]
    assert [(farm.job(job).state, farm.job(job).place) for job in jobs[2:]] == [
        ("waiting", 1),
        ("waiting", 2),
    ]
    assert "GPU" in farm.job(jobs[2]).reason
    farm.end(jobs[0])
    farm.end(jobs[1])
    assert [farm.job(job).state for job in jobs] == ["succeeded", "succeeded", "running", "waiting"]
    assert farm.job(jobs[3]).place == 1


def test_memory_that_others_hold_is_taken_and_jobs_leave_a_card_that_is_set_aside(farm):
    node = farm.add("a", gpus=3)
    busy = node.offer.gpus[0].model_copy(update={"foreign_mb": 30_000})
    node.offer = node.offer.model_copy(update={"gpus": (busy, *node.offer.gpus[1:])})
    job = farm.submit(gpus=0.5)
    card = node.running[0].slot.gpus[0].number
    assert card != 0
    nodes.change_node(farm.admin, "a", NodeChange(set_aside=[card]))
    farm.obey()
    assert [launch.slot.gpus[0].number for launch in node.running] == [3 - card]
    assert farm.job(job).runs[1].reason == "its GPU was set aside"


def test_a_request_that_will_not_wait_fails_at_once_and_preempts_nobody(farm):
    node = farm.add("a")
    farm.submit(priority="low")
    assert farm.job(farm.submit(priority="urgent", wait=False)).reason.startswith("insufficient resources: ")
    assert node.notices == {}


def test_an_urgent_job_takes_the_slot_only_once_the_other_has_saved(farm):
    node = farm.add("a")
    low, urgent = farm.submit(priority="low"), farm.submit(priority="urgent")
    farm.step(2)
    assert ([one.job for one in node.running], len(node.notices)) == ([low], 1)
    farm.obey()
    assert [one.job for one in node.running] == [urgent]
    farm.end(urgent)
    assert [run.outcome for run in farm.job(low).runs] == [None, "yielded"]


def test_a_workspace_takes_its_quota_back_from_a_borrower(farm):
    node, other = farm.add("a", gpus=2), new_workspace(farm.context.settings)
    clusters.set_quota(farm.admin, "training", other.workspace, QuotaTerms(gpus=1, most_gpus=1))
    farm.submit(shards=2)
    farm.submit(other, shards=2)
    farm.obey()
    assert Counter(one.workspace for one in node.running) == {"default": 1, other.workspace: 1}
    with pytest.raises(Refusal, match="GPUs: 2 asked, and this workspace may use 1 at most"):
        farm.submit(other, gpus=2)


def test_the_jobs_of_a_suspended_node_move_and_only_then_can_it_be_deleted(farm):
    farm.add("a")
    job = farm.submit()
    farm.add("b")
    with pytest.raises(Conflict, match="Suspend"):
        nodes.delete_node(farm.admin, "a")
    nodes.suspend_node(farm.admin, "a")
    with pytest.raises(Conflict, match="still leaving"):
        nodes.delete_node(farm.admin, "a")
    farm.obey()
    assert farm.job(job).nodes == ("b",)
    nodes.delete_node(farm.admin, "a")


def test_the_job_of_a_silent_node_restarts_elsewhere_and_its_old_self_is_shut_out(farm):
    first = farm.add("a")
    job = farm.submit()
    (launch,) = first.running
    assert open_grant(farm.context.settings, launch.token).job.root.name == launch.key
    farm.add("b")
    first.is_silent = True
    farm.step(5)
    assert (farm.node("a").health, farm.job(job).nodes) == ("unhealthy", ("b",))
    for token in (launch.token, f"{launch.grant + 1}.{launch.token.partition('.')[2]}", "", "é"):
        with pytest.raises(Unauthenticated):
            open_grant(farm.context.settings, token)
    first.is_silent = False
    farm.step(2)
    assert (farm.node("a").health, first.running) == ("healthy", [])


@pytest.mark.parametrize("fault", ["Redis is down", "the scheduler restarts"])
def test_a_running_job_outlasts(farm, fault):
    node = farm.add("a")
    job = farm.submit()
    farm.link.is_down = fault == "Redis is down"
    if not farm.link.is_down:
        farm.restart()
    farm.step(6)
    assert ("Redis" in farm.node("a").trouble) == farm.link.is_down
    farm.link.is_down = False
    farm.end(job)
    assert (farm.job(job).state, len(node.launches)) == ("succeeded", 1)


def test_a_start_that_was_lost_is_sent_again(farm):
    node = farm.add("a")
    node.is_silent = True
    job = farm.submit()
    node.is_silent = False
    farm.step()
    assert [one.job for one in node.running] == [job]


def test_a_node_of_another_release_gets_no_jobs(farm):
    farm.add("a").version = "0.0.1"
    assert farm.job(farm.submit()).state == "waiting"
    assert "0.0.1" in farm.node("a").trouble


def test_a_gang_that_loses_a_node_starts_again_smaller_though_the_survivor_failed_first(farm):
    first, second = farm.add("a"), farm.add("b")
    job = farm.submit(shards=2, fewest_shards=1)
    (lead,), (other,) = sorted([first.running, second.running], key=lambda launches: launches[0].number)
    assert lead.gathering.address == other.gathering.address == f"{lead.slot.node}.lan"
    assert (other.gathering.own_address, other.count) == (f"{other.slot.node}.lan", 2)
    farm.link.nodes[lead.slot.node].is_silent = True
    farm.end(job, "failed", shard=1, reason="it exited with status 1")
    farm.step(5)
    assert [(one.number, one.count) for one in farm.link.nodes[other.slot.node].running] == [(0, 1)]
    farm.end(job)
    assert farm.job(job).state == "succeeded"


@pytest.mark.parametrize("together", [True, False])
def test_a_shard_that_fails_stops_the_others_and_is_named(farm, together):
    node = farm.add("a", gpus=2)
    job = farm.submit(shards=2, together=together)
    farm.end(job, "failed", shard=1, reason="it exited with status 3")
    assert farm.job(job).state == "running"
    farm.obey()
    assert (farm.job(job).state, farm.job(job).reason) == ("failed", "shard 1: it exited with status 3")
    assert node.running == []


def test_helpers_give_way_may_fail_and_end_with_their_lead(farm):
    node = farm.add("a", gpus=3)
    search = farm.submit(shards=4, teamwork="helping")
    farm.step()
    assert len(node.running) == 3
    other = farm.submit()
    farm.obey()
    assert Counter(one.job for one in node.running) == {search: 2, other: 1}
    farm.end(search, "failed", shard=max(one.number for one in node.running))
    farm.end(search, shard=0)
    farm.obey()
    assert (farm.job(search).state, [one.job for one in node.running]) == ("succeeded", [other])


def test_a_job_is_suspended_resumed_moved_and_cancelled(farm):
    farm.add("a")
    job, context = farm.submit(), farm.context
    with pytest.raises(Conflict, match="no other node"):
        steering.move_job(context, job, JobMove())
    steering.suspend_job(context, job)
    farm.obey()
    assert (farm.job(job).state, farm.node("a").free.gpus) == ("suspended", 1)
    steering.resume_job(context, job)
    farm.add("b", level=1)
    farm.add("c", level=2, clusters=["inference"])
    assert farm.job(job).nodes == ("a",)
    for move, where in (({}, "b"), ({"node": "a"}, "a"), ({"cluster": "inference"}, "c")):
        steering.move_job(context, job, JobMove(**move))
        farm.obey()
        assert farm.job(job).nodes == (where,)
    steering.cancel_job(context, job)
    farm.obey()
    assert (farm.job(job).state, farm.job(job).moves) == ("cancelled", ())


def test_a_job_is_stopped_at_its_time_limit(farm):
    farm.add("a")
    job = farm.submit(time_limit=0.001)
    farm.obey()
    assert (farm.job(job).state, farm.job(job).reason) == ("failed", "it ran past its time limit of 0.001 s")


def test_another_try_waits_for_the_last_to_leave_and_finished_work_is_not_redone(farm):
    node = farm.add("a", gpus=2)
    first, second = farm.submit(key="same"), farm.submit(key="same")
    assert [one.job for one in node.running] == [first]
    farm.obey()
    farm.end(second)
    assert (farm.job(first).state, farm.submit(key="same")) == ("cancelled", second)


def earlier(farm, **span):
    """Move every job's past back, as if the scheduler had been down for that long."""
    with farm.context.writing() as session:
        for table, names in ((Grant, ["created_at"]), (JobShard, ["since", "noted_at"])):
            for row, name in product(session.scalars(select(table)).all(), names):
                setattr(row, name, getattr(row, name) and getattr(row, name) - timedelta(**span))
    farm.restart()


@pytest.mark.parametrize("ending", [{"outcome": "yielded", "ran_s": 9}, {"outcome": "lost"}])
def test_time_while_noria_is_down_is_not_running_time(farm, ending):
    node = farm.add("a")
    job = farm.submit(time_limit=3600)
    earlier(farm, hours=60)
    node.report(node.running[0].grant, **ending)
    farm.step(2)
    assert (farm.job(job).state, farm.job(job).gpu_hours < 0.1) == ("running", True)


def test_a_broken_node_is_rested_and_costs_no_job(farm):
    broken = farm.add("a", gpus=2)
    farm.add("b", gpus=2, level=1)
    jobs = [farm.submit(), farm.submit()]
    for launch in broken.running:
        broken.report(launch.grant, outcome="broken", reason="the disk is full")
    farm.step(2)
    assert ([farm.job(job).nodes for job in jobs], farm.node("a").trouble) == (
        [("b",)] * 2,
        "the disk is full",
    )


def test_a_job_that_breaks_every_node_fails_at_the_third(farm):
    farm.add("a")
    farm.add("b")
    job = farm.submit()
    for _ in range(3):
        farm.end(job, "broken", reason="its node could not run it")
    assert (farm.job(job).state, len(farm.job(job).runs)) == ("failed", 3)


def test_on_a_shared_node_spare_work_and_newer_jobs_give_way_to_the_other_cluster(farm):
    node = farm.add("a", gpus=2, clusters=["training", "inference"])
    search = farm.submit(shards=2, teamwork="helping")
    farm.step()
    first = farm.submit(cluster="inference")
    farm.obey()
    assert {launch.job for launch in node.running} == {search, first}
    large = farm.submit(gpus=2)
    farm.end(search, shard=0)
    earlier(farm, hours=7)
    farm.step(2)
    newer = farm.submit(cluster="inference")
    farm.end(first)
    assert (farm.job(large).state, farm.job(newer).state) == ("running", "waiting")


def test_a_move_does_not_pin_a_job_to_nodes_that_cannot_hold_it(farm):
    farm.add("a")
    job = farm.submit()
    farm.add("b")
    farm.add("cpu", gpus=0)
    steering.move_job(farm.context, job, JobMove())
    nodes.suspend_node(farm.admin, "b")
    farm.obey()
    assert farm.job(job).nodes == ("a",)


def test_a_limit_counts_what_runs_on_a_node_that_takes_no_jobs(farm):
    first = farm.add("a")
    clusters.set_quota(farm.admin, "training", "default", QuotaTerms(most_gpus=1))
    farm.submit()
    farm.add("b")
    first.version = "0.0.1"
    assert "limit" in farm.job(farm.submit()).reason


def test_a_policy_that_fails_does_not_stop_its_cluster(farm):
    farm.add("a")
    with farm.context.writing() as session:
        session.get_one(Cluster, "training").policy = "uninstalled"
    assert farm.job(farm.submit()).state == "running"


def test_a_default_training_leaves_a_card_that_others_use_and_spreads_over_the_rest(farm):
    def asked():
        request = training_request(farm.context, RunRequest(), shared=True, uses_gpu=True)
        return request.needs.gpus, request.shards

    node = farm.add("a")
    busy = node.offer.gpus[0].model_copy(update={"foreign_mb": 4500})
    node.offer = node.offer.model_copy(update={"gpus": (busy,)})
    farm.step()
    assert asked() == (0, 1)
    farm.add("b")
    assert asked() == (1, 2)

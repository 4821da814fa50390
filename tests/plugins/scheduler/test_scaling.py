"""Clusters that lend nodes to each other, and machines that a hook starts and stops."""

import json
from datetime import UTC, datetime

import pytest

from noria_core.errors import Refusal
from noria_core.nodes.clusters import Scaling
from noria_pipelines.cluster import clusters, nodes
from noria_pipelines.cluster.records import ClusterChange, NewNode
from noria_pipelines.jobs.records import NewJob
from noria_pipelines.jobs.submitting import submit_job
from tests.scripted_nodes import ScriptedNode
from tests.waiting import eventually

ALWAYS = {"start": "00:00", "end": "00:00"}


def rule(farm, cluster, **scaling):
    clusters.change_cluster(farm.admin, cluster, ClusterChange(scaling=scaling))
    farm.step(2)


@pytest.fixture
def hook(monkeypatch, tmp_path):
    """Notes its arguments, and fails while the file `broken` is there."""
    script = f'echo "$1 $2" >> {tmp_path}/calls; ! test -e {tmp_path}/broken'
    monkeypatch.setenv("NORIA_SCALE_HOOK", json.dumps(["sh", "-c", script, "hook"]))
    return tmp_path


def on_demand(farm, name, **more):
    declared = {"cpus": 8, "memory": "64GiB", "gpus": 1, "gpu_memory": "40GiB"}
    nodes.add_node(farm.admin, NewNode(name=name, on_demand=True, **declared, **more))


def until(farm, node, health):
    eventually(lambda: farm.step() or farm.node(node).health == health, every=0.01, limit_s=60)


def test_load_borrows_an_idle_node_and_its_owner_takes_it_back(farm):
    farm.add("theirs", clusters=["inference"])
    with pytest.raises(Refusal, match="can never start"):
        farm.submit()
    rule(farm, "inference", lends=True)
    borrower = farm.submit()
    farm.step()
    assert (farm.job(borrower).nodes, farm.node("theirs").lent_to) == (("theirs",), "training")
    owner = farm.submit(cluster="inference")
    farm.step()
    farm.obey()
    assert (farm.job(owner).nodes, farm.job(borrower).state) == (("theirs",), "waiting")
    rule(farm, "training", idle_s=0)
    farm.end(owner)
    farm.step()
    farm.end(borrower)
    assert (farm.job(borrower).state, farm.node("theirs").lent_to) == ("succeeded", None)


def test_a_timetable_moves_nodes_down_to_the_lenders_floor_and_back(farm):
    for name in "abc":
        farm.add(name)
    rule(farm, "training", lends=True, fewest_nodes=1)
    rule(farm, "inference", by_load=False, timetable=[ALWAYS | {"nodes": 3}])
    farm.step(3)
    assert [farm.node(name).lent_to for name in "abc"] == ["inference", "inference", None]
    rule(farm, "inference", by_load=False)
    assert [farm.node(name).lent_to for name in "abc"] == [None] * 3


def test_load_starts_one_machine_and_idleness_stops_it(hook, farm):
    offer = farm.add("model", clusters=["inference"]).offer
    for name in ("cloud-1", "cloud-2"):
        on_demand(farm, name)
    job = farm.submit()
    farm.step(3)
    assert [farm.node(name).health for name in ("cloud-1", "cloud-2")] == ["starting", "off"]
    farm.link.nodes["cloud-1"] = ScriptedNode(offer)
    until(farm, "cloud-1", "healthy")
    rule(farm, "training", idle_s=0)
    assert farm.job(job).nodes == ("cloud-1",)
    farm.end(job)
    until(farm, "cloud-1", "off")
    assert (hook / "calls").read_text().splitlines() == ["start cloud-1", "stop cloud-1"]


def test_a_machine_stays_on_while_one_of_its_clusters_needs_it(hook, farm):
    lacking = farm.add("no-sandbox")
    offer, lacking.offer = lacking.offer, lacking.offer.model_copy(update={"engines": ("subprocess",)})
    on_demand(farm, "cloud", clusters=["training", "inference"])
    rule(farm, "inference", by_load=False)
    job = submit_job(farm.context, NewJob(command=["true"])).id
    until(farm, "cloud", "starting")
    farm.link.nodes["cloud"] = ScriptedNode(offer)
    until(farm, "cloud", "healthy")
    farm.obey()
    assert (farm.node("cloud").health, [run.node for run in farm.job(job).runs]) == ("healthy", ["cloud"])


def test_a_gang_that_needs_more_nodes_than_the_cluster_may_have_is_refused(hook, farm):
    for name in ("cloud-1", "cloud-2"):
        on_demand(farm, name)
    rule(farm, "training", most_nodes=1)
    with pytest.raises(Refusal, match="can never start"):
        farm.submit(shards=2, together=True)


def test_a_hook_that_fails_is_named_on_the_node_and_not_hammered(hook, farm):
    (hook / "broken").touch()
    on_demand(farm, "cloud")
    farm.submit()
    until(farm, "cloud", "off")
    farm.step(3)
    assert farm.node("cloud").trouble == "the hook failed to start it, with status 1"
    assert (hook / "calls").read_text() == "start cloud\n"


@pytest.mark.parametrize(
    ("utc", "nodes"),
    [
        ("2026-03-28 02:59", 0),  # Friday, 22:59 in New York.
        ("2026-03-28 03:00", 4),
        ("2026-03-28 09:59", 4),  # Saturday, 05:59.
        ("2026-03-28 10:00", 0),
        ("2026-03-29 03:30", 0),
        ("2026-01-24 03:30", 0),  # In winter that is 22:30.
    ],
)
def test_a_window_follows_the_local_clock_past_midnight(utc, nodes):
    night = {"days": ["fri"], "start": "23:00", "end": "06:00", "nodes": 4}
    scaling = Scaling(timetable=[night], timezone="America/New_York")
    assert scaling.floor(datetime.fromisoformat(utc).replace(tzinfo=UTC)) == nodes

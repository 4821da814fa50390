"""From the gateway's demand to jobs, with the live scheduler and scripted nodes."""

from datetime import timedelta
from ipaddress import IPv4Address

import pytest

from noria_core.accounts.identity import known_secrets
from noria_core.database.base import now
from noria_core.database.tables import Job, Node
from noria_core.gateway.lanes import LANE_COMMAND, lane_token
from noria_core.gateway.plans import Placement
from noria_core.gateway.status import Demand, GatewayStatus, LaneStatus, ModelStatus
from noria_core.jobs import queue
from noria_core.jobs.records import LIVE
from noria_core.settings import Service
from noria_pipelines.cluster import clusters, nodes
from noria_pipelines.cluster.records import ClusterChange
from noria_pipelines.market import lanes
from noria_pipelines.market.serving_status import describe_serving
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.sizing import training_request
from tests.listings import add_listing

INFERENCE, BOTH = ["inference"], ["training", "inference"]


class Served:
    """One listing. The settings say that the gateway listens on every address; nothing is started."""

    def __init__(self, farm):
        self.farm, self.context = farm, farm.context
        self.settings = self.context.settings.model_copy(update={"listen": IPv4Address(0)})
        self.listing = add_listing(self.context)
        self.place()

    def place(self, **plan):
        self.context.update(
            self.listing, placement=Placement(**{"most_lanes": 8} | plan).model_dump(mode="json")
        )

    def want(self, count, *, joined=0, memory_mb=512, gpu_memory_mb=0, gateway=1):
        scene, demand = (
            self.listing.scene_id,
            Demand(lanes=count, memory_mb=memory_mb, gpu_memory_mb=gpu_memory_mb),
        )
        lane = LaneStatus(name="own", node="a", pid=1, scene_id=scene, models=1, memory_mb=1)
        models = {"churn": ModelStatus(scene_id=scene, demand=demand)}
        lanes.follow_demand(self.settings, GatewayStatus(models=models, lanes=[lane] * joined), gateway)
        self.farm.step(2)

    @property
    def jobs(self):
        return self.context.all(self.context.select(Job).where(Job.name == "Lane: churn").order_by(Job.id))

    @property
    def live(self):
        return [job for job in self.jobs if job.state in LIVE and not job.cancelled]

    @property
    def places(self):
        return sorted(grant.node for job in self.live if (grant := job.shards[0].holding))

    def shown(self):
        return [(lane.state, lane.reason) for lane in describe_serving(self.context, "churn").lanes]


@pytest.fixture
def served(farm):
    return Served(farm)


def test_lanes_spread_over_the_nodes_follow_demand_and_leave_nothing_behind(farm, served):
    for name in "ab":
        farm.add(name, clusters=INFERENCE)
    served.want(2)
    assert served.places == ["a", "b"]
    served.want(4, joined=2)
    assert served.places == ["a", "a", "b", "b"]

    farm.restart()
    served.want(4, joined=4)
    lanes.tend_lanes(farm.context.settings)
    assert len(served.jobs) == len(served.live) == 4, "neither a restart nor a silent gateway changes them"

    served.want(2, joined=4)
    assert served.places == ["a", "b"]
    served.want(0)
    farm.obey()
    served.want(0)
    assert served.jobs == list((farm.context.folder / "jobs").iterdir()) == []


def test_each_gateway_has_its_own_lanes_until_the_settings_drop_it(farm, served):
    def ports():
        specs = (queue.lead_shard(served.context, job.key).spec() for job in served.live)
        return [int(spec["gateway"].rpartition(":")[2]) for spec in specs]

    farm.add("a", clusters=INFERENCE)
    alone, served.settings = served.settings, served.settings.model_copy(update={"gateways": 2})
    first, second = served.settings.gateway_ports
    served.want(1)
    served.want(2, gateway=2)
    served.want(1, joined=1)
    assert ports() == [first, second, second]
    served.settings = alone
    served.want(1, joined=3)
    assert ports() == [first]


def test_a_lane_moves_when_its_node_is_suspended_or_lost(farm, served):
    machines = {name: farm.add(name, clusters=INFERENCE) for name in "abc"}
    served.want(1)
    (job,) = served.live
    nodes.suspend_node(farm.admin, "a")
    farm.step()
    assert served.shown() == [("stopping", "its node a was suspended")]
    farm.obey()
    assert served.places == ["b"]
    machines["b"].is_silent = True
    farm.step(6)
    served.want(1)
    assert (served.places, [one.id for one in served.jobs]) == (["c"], [job.id])


def test_only_the_lane_gets_its_token(farm, served, portal):
    node = farm.add("a", clusters=INFERENCE)
    served.want(1)
    (job,), (launch,), settings = served.live, node.running, served.settings
    token = lane_token(known_secrets(settings.paths).gateway_token, served.listing.scene_id)
    with farm.context.reading() as session:
        address = f"http://{session.get_one(Node, 'head').address}:{settings.port_of(Service.GATEWAY)}"
    spec = queue.lead_shard(farm.context, job.key).spec()
    assert (spec["gateway"], spec["token"], spec["name"]) == (address, token, "churn")
    assert (launch.command, launch.engine) == (LANE_COMMAND, "subprocess")
    url = f"/api/v1/workspaces/default/jobs/{job.id}"
    assert token not in portal.owner.get(url).raise_for_status().text + launch.model_dump_json()
    assert portal.owner.get(f"{url}/outputs").status_code == 409


def test_lanes_stay_on_the_heads_machine_while_the_gateway_listens_on_loopback(farm, served):
    farm.add("a", clusters=INFERENCE)
    served.settings = farm.context.settings
    served.want(1)
    assert served.shown() == [("waiting", "no node that can take work now has what it asks for")]


@pytest.mark.parametrize(
    ("pinned", "cluster", "policy"),
    [(0, "training", "response-time"), (2, "training", "greedy-fifo"), (2, "inference", "response-time")],
)
def test_a_job_that_needs_the_whole_machine_gets_it_and_the_lanes_come_back(
    farm, served, pinned, cluster, policy
):
    node = farm.add("a", clusters=BOTH)
    clusters.change_cluster(farm.admin, cluster, ClusterChange(policy=policy))
    served.place(cpus=4, fewest_lanes=pinned)
    served.want(2)
    training = farm.submit(gpus=0, cpus=8, cluster=cluster)
    first, second = node.running
    # The first to leave must not get its slot back while the second still drains.
    node.report(first.grant, outcome="yielded")
    farm.step(3)
    assert node.running == [second]
    farm.obey()
    served.want(2)
    assert farm.job(training).state == "running"
    assert served.shown() == [("waiting", "too few cores are free")] * 2
    farm.end(training)
    farm.step()
    assert served.places == ["a", "a"]


def test_a_pinned_lane_stays_for_trainings_that_fit_beside_it_as_the_defaults_do(farm, served):
    node = farm.add("a", clusters=BOTH)
    served.place(cpus=2, fewest_lanes=1)
    served.want(2, gpu_memory_mb=1024)
    needs = training_request(farm.context, RunRequest(dataset="any"), shared=True, uses_gpu=True).needs
    assert (needs.cpus, needs.gpus) == (6, 0)
    first, second = farm.submit(gpus=0, cpus=6), farm.submit(gpus=0, cpus=6)
    farm.obey()
    assert [farm.job(job).state for job in (first, second)] == ["running", "waiting"]
    assert [launch.job for launch in node.running] == [served.live[0].id, first]


def test_a_lane_borrows_an_idle_node_and_a_training_takes_it_back(farm, served):
    farm.add("a")
    clusters.change_cluster(farm.admin, "training", ClusterChange(scaling={"lends": True}))
    served.want(1)
    assert served.places == ["a"]
    training = farm.submit()
    farm.obey()
    assert (farm.job(training).state, served.places) == ("running", [])


def test_a_lane_takes_a_share_of_a_gpu_where_there_is_one_and_it_may(farm, served):
    farm.add("a", gpus=0, clusters=INFERENCE)
    served.want(1, gpu_memory_mb=2048)
    assert farm.job(served.live[0].id).shards[0].slot.gpus == ()
    node = farm.add("b", clusters=INFERENCE)
    served.want(1, joined=1, gpu_memory_mb=2048)
    assert [gpu.memory_mb for gpu in node.running[0].slot.gpus] == [2048]
    served.place(gpu=False)
    served.want(1, joined=2, gpu_memory_mb=2048)
    assert [job.request["needs"]["gpu_memory_mb"] for job in served.live] == [0]


def test_a_lane_that_is_too_small_answers_until_its_successor_has_joined(farm, served):
    farm.add("a", clusters=INFERENCE)
    served.want(1)
    served.want(1, joined=1, memory_mb=300)
    (old,) = served.live
    for _ in range(2):
        served.want(1, joined=1, memory_mb=1024)
    assert len(served.live) == 2
    served.want(1, joined=2, memory_mb=1024)
    assert [job.id > old.id for job in served.live] == [True]


def test_a_successor_that_lacks_room_gets_that_of_the_old_lane(farm, served):
    node = farm.add("a", clusters=INFERENCE)
    served.place(cpus=8)
    served.want(1)
    for _ in range(2):
        served.want(1, joined=1, memory_mb=1024)
    farm.obey()
    assert [launch.slot.memory_mb for launch in node.running] == [1024]


def test_lanes_that_keep_failing_are_tried_ever_more_rarely_and_few_are_kept(farm, served, monkeypatch):
    farm.add("a", clusters=INFERENCE)

    def after(seconds):
        ended = served.jobs[-1].ended_at
        monkeypatch.setattr(lanes, "now", lambda: ended + timedelta(seconds=seconds))
        served.want(1)
        return served.live

    served.want(1)
    for pause in (5, 10, 20, 40, 80, 160, 300, 300, 300):
        farm.end(served.live[0].id, "failed", reason="it exited with status 1")
        assert not after(pause - 1)
        assert after(pause)
    assert len(served.jobs) == 8
    monkeypatch.setattr(lanes, "now", lambda: now() + timedelta(hours=1))
    served.want(1, joined=1)
    assert len(served.jobs) == len(served.live) == 1

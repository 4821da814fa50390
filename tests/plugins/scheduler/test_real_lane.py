"""A real lane, the real gateway, and a second node with its Celery worker, on loopback."""

import signal

import psutil
import pytest

from noria.services import processes
from noria_pipelines.market.lanes import tend_lanes
from noria_plugins.nodes import family
from tests.gateways import gateway_of
from tests.listings import add_listing
from tests.plugins.scheduler import test_two_nodes
from tests.waiting import eventually

client = test_two_nodes.client


@pytest.fixture
def gateway(client, context):
    with gateway_of(context) as running:
        yield running
    family.send(processes.of_home(context.settings.paths), signal.SIGKILL)


def test_a_pinned_lane_joins_the_gateway_and_moves_when_its_node_is_suspended(
    client, context, gateway, tmp_path
):
    add_listing(context)
    key = client.models.new_key("churn")["api_key"]

    def lanes():
        """Every call is answered meanwhile."""
        tend_lanes(context.settings)
        gateway.predict("churn", key=key).raise_for_status()
        found = client.serving.status("churn")["lanes"]
        return [(lane["state"], lane["slot"] and lane["slot"]["node"]) for lane in found]

    def own_lane():
        """The one that has the model loaded."""
        status = gateway.status()
        holders = status.models["churn"].versions[1].lanes
        return next((lane for lane in status.lanes if lane.scene_id and lane.name in holders), None)

    with test_two_nodes.machine(client, "edge", tmp_path):
        client.serving.place("churn", fewest_lanes=1, most_lanes=1)
        eventually(lambda: lanes() == [("running", "head")], every=0.5)
        first = psutil.Process(eventually(own_lane).pid)
        client.nodes.change("edge", clusters=["inference"])
        client.nodes.suspend("head")
        eventually(lambda: lanes() == [("running", "edge")], every=0.5)
        second = eventually(own_lane)
        assert (second.node, first.is_running()) == ("edge", False)
        (job,) = client.jobs.list()
        assert [run["outcome"] for run in client.jobs.get(job["id"])["runs"]] == [None, "yielded"]

        psutil.Process(second.pid).kill()
        problems = eventually(lambda: client.serving.status("churn")["problems"], every=0.5)
    assert problems == [
        'A lane of "churn" failed, and another starts after a pause: it was killed by SIGKILL.'
    ]
    assert gateway.predict("churn", key=key).is_success

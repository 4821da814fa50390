"""A real lane, the real gateway, and a second node with its Celery worker, on loopback."""

from contextlib import suppress
from threading import Event, Thread

import psutil
import pytest

from noria import Client
from noria.services import processes
from noria_core.secrets import load_secrets
from noria_pipelines.market.lanes import tend_lanes
from noria_plugins.scheduler.loop import Scheduler
from tests.app.api.test_serving import gateway  # noqa: F401
from tests.listings import add_listing
from tests.plugins.scheduler.test_two_nodes import machine
from tests.waiting import eventually


@pytest.fixture
def client(redis_url, monkeypatch, request):
    monkeypatch.setenv("NORIA_REDIS_URL", f"{redis_url.removesuffix('0')}8")
    url, settings = request.getfixturevalue("portal_url"), request.getfixturevalue("context").settings
    stop = Event()
    (loop := Thread(target=Scheduler(settings).run, args=(stop,))).start()
    yield Client(url, load_secrets(settings.paths).api_token, progress=False)
    stop.set()
    loop.join()
    for process in processes.of_home(settings.paths):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_a_pinned_lane_joins_the_gateway_and_moves_when_its_node_is_suspended(
    client, context, gateway, tmp_path
):  # noqa: F811
    add_listing(context)
    key = client.models.new_key("churn")["api_key"]

    def lanes():
        """Every call is answered meanwhile."""
        tend_lanes(context.settings)
        gateway.predict("churn", key=key).raise_for_status()
        status = client.serving.status("churn")
        assert not status["problems"]
        return [(lane["state"], lane["slot"] and lane["slot"]["node"]) for lane in status["lanes"]]

    def own_lane():
        """The one that has the model loaded."""
        status = gateway.status()
        holders = status.models["churn"].versions[1].lanes
        return next((lane for lane in status.lanes if lane.scene_id and lane.name in holders), None)

    with machine(client, "a", tmp_path):
        client.serving.place("churn", fewest_lanes=1, most_lanes=1)
        eventually(lambda: lanes() == [("running", "head")], every=0.5, limit_s=90)
        first = psutil.Process(eventually(own_lane).pid)
        client.nodes.change("a", clusters=["inference"])
        client.nodes.suspend("head")
        eventually(lambda: lanes() == [("running", "a")], every=0.5, limit_s=90)
        assert (eventually(own_lane).node, first.is_running()) == ("a", False)
        (job,) = client.jobs.list()
        assert [run["outcome"] for run in client.jobs.get(job["id"])["runs"]] == [None, "yielded"]

        client.serving.place("churn", fewest_lanes=0)
        eventually(lambda: not lanes() and not client.jobs.list(), every=0.5, limit_s=90)
        assert own_lane() is None

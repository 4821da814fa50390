"""Real PostgreSQL, Redis, Celery workers, sandboxes and torchrun, on loopback."""

import re
import zipfile
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import pytest

from noria import Client
from noria_core.secrets import load_secrets
from noria_plugins.scheduler.loop import Scheduler
from tests.joined_nodes import JoinedNode
from tests.waiting import eventually

EXAMPLE = Path(__file__).parents[3] / "examples/pytorch"


@pytest.fixture
def client(postgresql, redis_url, monkeypatch, request):
    monkeypatch.setenv("NORIA_DATABASE_URL", postgresql())
    monkeypatch.setenv("NORIA_REDIS_URL", f"{redis_url.removesuffix('0')}9")
    monkeypatch.setenv("NORIA_NODE_SILENCE_S", "15")
    url, settings = request.getfixturevalue("portal_url"), request.getfixturevalue("context").settings
    stop = Event()
    (loop := Thread(target=Scheduler(settings).run, args=(stop,))).start()
    yield Client(url, load_secrets(settings.paths).api_token, progress=False)
    stop.set()
    loop.join()


@contextmanager
def machine(client, name, folder):
    """Joins with a home of its own, and yields a way to pull its plug."""
    node = JoinedNode(folder / name, client.nodes.add(name)["command"].split()[1:])
    try:
        yield node.unplug
    finally:
        node.unplug()


def test_one_model_trains_across_two_nodes_loses_one_and_finishes_from_its_checkpoint(client, tmp_path):
    client.nodes.suspend("head")
    with machine(client, "a", tmp_path) as a, machine(client, "b", tmp_path) as b:
        eventually(lambda: [node["health"] for node in client.nodes.list()] == ["healthy"] * 3, every=0.5)
        command = ["torchrun", "train.py", "--steps", "200", "--save-every", "10", "--pause", "0.05"]
        job = client.jobs.submit(command, EXAMPLE, shards=2, fewest_shards=1)["id"]

        def log():
            return "".join(client.jobs.logs(job))

        def has_passed(step):
            found = client.jobs.get(job)
            assert not found["ended_at"], log()
            return (found["shards"][0]["progress"] or {"step": 0})["step"] > step and found

        running = eventually(lambda: has_passed(60), every=0.3)
        assert running["nodes"] == ["a", "b"]
        # The one that holds the checkpoint and the rendezvous.
        lost = running["shards"][0]["slot"]["node"]
        {"a": a, "b": b}[lost]()
        ended = eventually(
            lambda: (found := client.jobs.get(job))["ended_at"] and found, every=1, limit_s=600
        )

    assert ended["state"] == "succeeded", log()
    first, second = re.findall(r"at step (\d+), world size (\d)", log())
    assert (first, second[1]) == (("0", "2"), "1")
    assert 10 <= int(second[0]) < 200
    assert ended["metrics"]["accuracy"] > 0.9
    assert client.nodes.get(lost)["health"] == "unhealthy"
    assert [node["shards"] for node in client.nodes.list()] == [0, 0, 0]
    with zipfile.ZipFile(client.jobs.outputs(job, tmp_path)) as outputs:
        assert "shard-0/models/circle/MLmodel" in outputs.namelist()

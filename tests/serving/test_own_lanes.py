import json
import os
import socket
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from noria_core.gateway.lanes import LANE_COMMAND, LaneSpec, lane_token
from noria_core.gateway.plans import Placement
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_core.secrets import load_secrets
from noria_serving import frames
from noria_serving.lane.marks import Marks
from noria_serving.lane.orders import Order, Room
from noria_serving.lane.worker import Worker
from noria_serving.pool.demand import Load, demands
from tests.serving.conftest import scene_of
from tests.serving.models import ROW, write_model
from tests.serving.test_swapping import VERSIONS, answering

PINNED = {"placement": {"fewest_lanes": 2}}


@pytest.fixture
def start_lane(gateway, tmp_path):
    """As a node would start it."""
    started = []

    def start(node, token_of="price"):
        shard, token = Shard(JobFolder(tmp_path / node)), load_secrets(gateway.home).gateway_token
        spec = LaneSpec(
            gateway=str(gateway.client.base_url),
            name="price",
            scene_id=scene_of("price"),
            token=lane_token(token, scene_of(token_of)),
        )
        shard.create(spec.model_dump())
        shard.files.brief.write_text(
            json.dumps({"slot": {"node": node, "cpus": 1, "memory_mb": 1024, "gpus": []}})
        )
        environment = os.environ | {SHARD_VARIABLE: str(shard.files.root)}
        started.append(subprocess.Popen([sys.executable, *LANE_COMMAND[1:]], env=environment))
        return started[-1], shard

    yield start
    for process in started:
        process.kill()
        process.wait()


def nodes_with(gateway, version):
    lanes = gateway.status().models["price"].versions[version].lanes
    return {name.partition("-")[0] for name in lanes} - {"small"}


def test_own_lanes_join_take_updates_leave_and_die_with_no_failed_call(gateway, start_lane):
    assert gateway.publish(price=(1, VERSIONS, PINNED)).models["price"].demand.lanes == 2
    done = threading.Event()

    def call():
        while not done.wait(0.005):
            answering(gateway.predict("price"))

    (first, shard), (second, _) = start_lane("a"), start_lane("b")
    gateway.wait_until(lambda: nodes_with(gateway, 1) == {"a", "b"})
    with ThreadPoolExecutor(2) as threads:
        callers = [threads.submit(call) for _ in range(2)]
        try:
            updated = (
                gateway.publish(price=(2, VERSIONS, PINNED | {"logging": {}})).models["price"].versions[2]
            )
            assert {name[0] for name in updated.lanes} == {"a", "b"}
            asked = gateway.predict("price").json()["request_id"]
            assert [row.inputs for row in gateway.logged("price") if row.request_id == asked] == [ROW]
            shard.files.notice.touch()
            assert first.wait(30) == 0
            assert (nodes_with(gateway, 2), answering(gateway.predict("price"))) == ({"b"}, 2)
            second.kill()
            gateway.wait_until(lambda: gateway.status().models["price"].versions[2].lanes == ("small",))
        finally:
            done.set()
    assert [caller.result() for caller in callers] == [None, None]


def test_a_lanes_token_opens_nothing_else(gateway, start_lane):
    gateway.publish(price=(1, VERSIONS), other=(1, VERSIONS))
    process, shard = start_lane("a", token_of="other")
    assert process.wait(30) == 2
    assert "not the token" in shard.files.refusal.read_text()
    token = shard.spec()["token"]
    files = [f"/lanes/{scene_of(name)}/versions/1" for name in ("other", "price")]
    answers = [
        gateway.client.get(path, headers={"Authorization": f"Bearer {token}"}) for path in (*files, "/status")
    ]
    assert [answer.status_code for answer in answers] == [200, 401, 401]
    assert gateway.predict("other", key=token).status_code == 401


def lanes_over_time(load, busy, seconds):
    for _ in range(seconds):
        load.micros = busy * 1e6
        load.measure(1, cpus=1)
    return load.lanes


def test_lanes_follow_sustained_work_and_not_bursts():
    load = Load()
    steps = [(0.3, 100), (1, 2), (0, 20), (1, 30), (2.5, 60), (0, 10), (0.4, 600), (0.1, 600)]
    assert [lanes_over_time(load, *step) for step in steps] == [0, 0, 0, 2, 4, 4, 1, 0]


def test_gpu_memory_goes_to_the_busiest_neural_models_within_its_budget():
    def model(name, busy, neural=True, **placement):
        live = SimpleNamespace(memory_mb=100, is_neural=neural, has_shelf=False, copies=[])
        route, load = SimpleNamespace(placement=Placement(**placement)), SimpleNamespace(lanes=5, busy=busy)
        return SimpleNamespace(
            name=name, route=route, load=load, live=live, unloaded=False, active=lambda: [live]
        )

    models = [
        model("quiet", 1),
        model("busy", 3),
        model("trees", 9, neural=False),
        model("shared", 9, most_lanes=0),
    ]
    wanted = {name: (it.lanes, it.gpu_memory_mb) for name, it in demands(models, 4000).items()}
    assert wanted == {"quiet": (2, 0), "busy": (2, 1536), "trees": (2, 0)}


def test_a_lane_lets_go_of_its_models_when_the_gateway_hangs_up(tmp_path):
    order = Order(name="m", version=1, folder="", max_rows=1, max_bytes=1000).model_dump_json().encode()
    gateway, lane = socket.socketpair()
    worker = Worker(lane, lambda _: nullcontext(write_model(tmp_path)), Marks(), Room(cpus=1))
    with lane, ThreadPoolExecutor(1) as threads, gateway:
        threads.submit(worker.run)
        gateway.sendall(frames.frame(frames.LOAD, 0, 1, details=order))
        assert gateway.recv(1000)[0] == frames.LOADED
        model = weakref.ref(worker._loaded[1].answerer.model)
    worker._loaders.shutdown()
    assert model() is None

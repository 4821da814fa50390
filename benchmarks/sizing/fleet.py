"""Scripted nodes. They take the scheduler's real messages from a real Redis and report, but run nothing."""

import base64
import json
import multiprocessing
import random
import secrets
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from redis.backoff import ConstantBackoff
from redis.retry import Retry

from benchmarks.serving.servers import free_port
from noria_core.accounts.identity import owner
from noria_core.jobs.records import Progress, Usage
from noria_core.nodes.records import Gpu, NodeReport, Offer, Outcome, ShardReport
from noria_core.settings import HOST, Settings
from noria_pipelines.cluster import joining, nodes
from noria_pipelines.cluster.records import Joining, NewNode
from noria_plugins.nodes import broker

GPUS, MEAN_JOB_S = 8, 600
_VERSION = version("noria")
_CARDS = tuple(Gpu(number=number, model="Declared", memory_mb=40_960) for number in range(GPUS))
_OFFER = Offer(cpus=64, memory_mb=512_000, disk_mb=10**6, gpus=_CARDS, engines=("subprocess", "sandbox"))


@contextmanager
def redis_server(folder: Path) -> Iterator[str]:
    port, password = free_port(), secrets.token_hex(8)
    options = ["--bind", HOST, "--port", str(port), "--requirepass", password, "--save", ""]
    with subprocess.Popen(["redis-server", *options], cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            url = f"redis://:{password}@{HOST}:{port}/0"
            Retry(ConstantBackoff(0.1), 100).call_with_retry(broker.connect(url).ping, lambda error: None)
            yield url
        finally:
            server.terminate()


@contextmanager
def scripted_nodes(settings: Settings, count: int) -> Iterator[None]:
    """They answer from a process of their own."""
    names = [f"scripted-{number}" for number in range(count)]
    for name in names:
        ticket = nodes.add_node(owner(settings), NewNode(name=name))
        joining.join(settings, Joining(token=ticket.token, version=_VERSION, address=HOST, offer=_OFFER))
    process = multiprocessing.get_context("spawn").Process(
        target=_answer, args=(str(settings.redis_url), names)
    )
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def _answer(url: str, names: Sequence[str]) -> None:
    redis, chance = broker.connect(url), random.Random(0)
    fleet = {broker.queue_of(name): _Node(name, redis, chance) for name in names}
    while True:
        if found := redis.brpop(list(fleet), timeout=1):
            message = json.loads(found[1])
            arguments, *_ = json.loads(base64.b64decode(message["body"]))
            fleet[found[0].decode()].take(message["headers"]["task"], arguments)


class _Node:
    def __init__(self, name: str, redis: Any, chance: random.Random) -> None:
        self._name, self._redis, self._chance = name, redis, chance
        self._ends: dict[int, tuple[float, Outcome]] = {}

    def take(self, task: str, arguments: list[Any]) -> None:
        if task == broker.START:
            end = time.monotonic() + self._chance.expovariate(1 / MEAN_JOB_S)
            self._ends.setdefault(arguments[0]["grant"], (end, Outcome.SUCCEEDED))
        elif task == broker.STOP:
            self._ends[arguments[0]] = 0.0, Outcome.YIELDED
        elif probe := self._redis.get(broker.probe_of(self._name)):
            wanted, newest = json.loads(probe)
            self._ends = {
                grant: end for grant, end in self._ends.items() if grant in wanted or grant > newest
            }
            self._redis.hset(broker.REPORTS, self._name, self._report().model_dump_json())

    def _report(self) -> NodeReport:
        now = time.monotonic()
        news = {"progress": Progress(step=now, metrics={"loss": 1 / now}), "usage": Usage(cpus=now % 4)}
        shards = {
            grant: ShardReport(outcome=outcome if now > end else None, listens=True, **news)
            for grant, (end, outcome) in self._ends.items()
        }
        return NodeReport(beat=str(now), version=_VERSION, offer=_OFFER, shards=shards)

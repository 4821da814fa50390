"""Many models at once, and the first answers of cold and warm ones."""

import os
import time
from pathlib import Path

import numpy as np
import orjson

from benchmarks.figures import Figure, at_most
from benchmarks.serving.callers import call, for_seconds, post
from benchmarks.serving.models import Churn, numbered
from benchmarks.serving.servers import Server, Site, key_of, route
from noria_core.gateway.snapshot import Route

MODELS = 200
TIGHT_MB = 100
TRIES = 5


class Crowd:
    """200 models of 300 trees. The nth is called 1/n as often as the first."""

    def __init__(self, churn: Churn, scratch: Path) -> None:
        numbers = np.arange(1, MODELS + 1)
        self.routes: list[Route] = [
            route(f"m{n}", n, numbered(churn.folder, scratch / f"m{n}", n)) for n in numbers.tolist()
        ]
        self._asked = (
            np.random.default_rng(0).choice(numbers, 50_000, p=(1 / numbers) / (1 / numbers).sum()).tolist()
        )
        self.requests = [
            post(f"/v1/models/m{n}/predict", {"rows": [churn.rows[place % len(churn.rows)]]}, key_of(f"m{n}"))
            for place, n in enumerate(self._asked)
        ]
        self.wrong = 0

    def check(self, place: int, body: bytes) -> None:
        self.wrong += round(orjson.loads(body)["predictions"][0]["value"] / 1000) != self._asked[place]


def many(crowd: Crowd, scratch: Path) -> list[Figure]:
    figures = []
    for name, settings in (("all warm", {}), (f"budget of {TIGHT_MB} MB", {"gateway_memory_mb": TIGHT_MB})):
        site, errors, answered, peak, crowd.wrong = Site(scratch / name), 0, 0, 0.0, 0
        with site.running(**settings) as gateway:
            site.publish(crowd.routes)
            for _ in range(10):
                statuses = call(gateway.port, crowd.requests, 32, for_seconds(3), crowd.check)
                answered, errors = answered + statuses[200], errors + statuses.total() - statuses[200]
                peak = max(peak, gateway.memory_mb())
        figures += [
            at_most(f"{MODELS} models, {name}: memory, MB", peak, 1000),
            at_most(f"{MODELS} models, {name}: errors and wrong answers", errors + crowd.wrong, 0),
            Figure(f"{MODELS} models, {name}: requests a second", answered / 30),
        ]
    return figures


def first_answers(name: str, model: Path, request: bytes, cold_s: float, scratch: Path) -> list[Figure]:
    """When cold, the gateway has no lane yet, and the model's files are not in the page cache."""
    site, cold, warm = Site(scratch / f"first-{name}"), [], []
    for _ in range(TRIES):
        with site.running() as gateway:
            site.publish([route(name, 1, model, placement={"loading": "loaded"})])
            time.sleep(1)
            warm.append(_seconds(gateway, request))
            site.publish([route(name, 1, model, placement={"loading": "unloaded"})])
        with site.running() as gateway:
            site.publish([route(name, 1, model)])
            for file in model.iterdir():
                with file.open("rb") as opened:
                    os.fsync(opened)
                    os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            cold.append(_seconds(gateway, request))
    return [
        at_most(f"{name}: first answer when cold, slowest of {TRIES}, s", max(cold), cold_s),
        at_most(f"{name}: first answer when warm, slowest of {TRIES}, ms", 1000 * max(warm), 50),
    ]


def _seconds(gateway: Server, request: bytes) -> float:
    started = time.perf_counter()
    gateway.answers([request])
    return time.perf_counter() - started

"""Hot updates under load, and memory over a long time at full load."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.serving.callers import call, for_seconds, post
from benchmarks.serving.models import Churn, numbered
from benchmarks.serving.servers import Site, key_of, route
from benchmarks.serving.tiers import Crowd

UPDATES = 100
SOAK_BUDGET_MB = 450
SAMPLE_S = 10


def updates(churn: Churn, scratch: Path) -> list[Figure]:
    site, seen, misnamed = Site(scratch / "updates"), set(), []
    folders = {n: numbered(churn.folder, scratch / f"version-{n}", n) for n in range(1, UPDATES + 2)}
    requests = [post("/v1/models/price/predict", {"rows": [row]}, key_of("price")) for row in churn.rows]

    def update_all() -> None:
        for number, folder in list(folders.items())[1:]:
            time.sleep(0.1)
            site.publish([route("price", 1, folder, number)])
        time.sleep(0.1)

    def check(_: int, body: bytes) -> None:
        answer = orjson.loads(body)
        seen.add(answer["version"])
        if round(answer["predictions"][0]["value"] / 1000) != answer["version"]:
            misnamed.append(answer)

    with site.running() as gateway, ThreadPoolExecutor(1) as threads:
        site.publish([route("price", 1, folders[1])])
        updating = threads.submit(update_all)
        statuses = call(gateway.port, requests, 32, lambda: not updating.done(), check)
        updating.result()
    return [
        Figure(f"{UPDATES} hot updates: requests", statuses.total()),
        at_most(f"{UPDATES} hot updates: failed requests", statuses.total() - statuses[200], 0),
        at_most(f"{UPDATES} hot updates: answers that name another version", len(misnamed), 0),
        at_least(f"{UPDATES} hot updates: versions that answered", len(seen), UPDATES + 1),
    ]


def soak(crowd: Crowd, minutes: float, scratch: Path) -> list[Figure]:
    """The budget does not hold all the models, and every 10 s the busiest gets a new version."""
    site, memory, errors, answered, crowd.wrong = Site(scratch / "soak"), [], 0, 0, 0
    first, *others = crowd.routes
    with site.running(gateway_memory_mb=SOAK_BUDGET_MB) as gateway:
        for version in range(1, int(60 * minutes / SAMPLE_S) + 1):
            site.publish([route(first.name, first.scene_id, Path(first.versions[1]), version), *others])
            statuses = call(gateway.port, crowd.requests, 64, for_seconds(SAMPLE_S), crowd.check)
            answered, errors = answered + statuses[200], errors + statuses.total() - statuses[200]
            memory.append(gateway.memory_mb())
    sixth, name = max(1, len(memory) // 6), f"{minutes:g} minutes at full load"
    sixths = [statistics.median(memory[part * sixth : (part + 1) * sixth]) for part in range(6)]
    return [
        Figure(f"{name}: requests, millions", answered / 1e6),
        at_most(f"{name}: errors and wrong answers", errors + crowd.wrong, 0),
        *(Figure(f"{name}: memory in sixth {part}, MB", it) for part, it in enumerate(sixths, 1)),
        at_most(f"{name}: last sixth over second", sixths[-1] / sixths[1], 1.02),
    ]

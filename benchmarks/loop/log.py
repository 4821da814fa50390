"""What the prediction log costs the gateway, and how quickly a large one is read."""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import httpx
import orjson

from benchmarks.figures import Figure, at_most
from benchmarks.serving import models
from benchmarks.serving.callers import call, for_seconds, post
from benchmarks.serving.servers import Server, Site, key_of, route
from benchmarks.serving.speed import CONNECTIONS
from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import OFF, Form, Logging, Truth
from noria_core.gateway.log.store import opened
from noria_core.gateway.log.truths import add_truths
from noria_core.secrets import load_secrets
from noria_core.settings import HOST
from noria_serving.lane.entries import logged_id

PAIRS, TURN_S = 15, 1.5
ROWS, WINDOW, TRUTHS = 2_000_000, 1000, 10_000


def measure(data: Path, scratch: Path) -> list[Figure]:
    churn = models.churn(data, scratch / "churn")
    return [*cost(churn, Site(scratch / "cost")), *reading(churn, Site(scratch / "reading"))]


def cost(churn: models.Churn, site: Site) -> list[Figure]:
    """One gateway, with the log off and on by turns. It is small, so that pruning is paid for too."""
    requests = [post("/v1/models/churn/predict", {"rows": [row]}, key_of("churn")) for row in churn.rows]
    on, turns = Logging(megabytes=2), []
    site.write([route("churn", 1, churn.folder)])
    with site.running() as server:
        server.rate(requests, CONNECTIONS, TURN_S)
        for pair in range(PAIRS):
            turn = {}
            for logging in (OFF, on) if pair % 2 else (on, OFF):
                site.publish([route("churn", 1, churn.folder, logging=logging)])
                turn[logging] = _turn(site, server, requests)
            turns.append(turn)
    with opened(site.home, 1) as log:
        (logged,) = log.db.execute("SELECT rows FROM totals").fetchone()
        (size,) = log.db.execute("SELECT total(bytes) / total(last - first + 1) FROM blocks").fetchone()
    rates = [{logging: calls / seconds for logging, (calls, seconds) in turn.items()} for turn in turns]
    lower, median, upper = statistics.quantiles(100 * (1 - rate[on] / rate[OFF]) for rate in rates)
    return [
        Figure("log off: requests per CPU second", statistics.median(rate[OFF] for rate in rates)),
        Figure("log on: requests per CPU second", statistics.median(rate[on] for rate in rates)),
        at_most("log: cost, % of throughput", median, 15),
        Figure("log: cost, lower quartile of the pairs", lower),
        Figure("log: cost, upper quartile of the pairs", upper),
        at_most(
            "log: answered calls and logged ones differ by", abs(sum(t[on][0] for t in turns) - logged), 0
        ),
        Figure("log: bytes for a row of 19 columns", size),
    ]


def _turn(site: Site, server: Server, requests: Sequence[bytes]) -> tuple[int, float]:
    """Answered calls, and the CPU of the gateway and its lane until the last one is on disk."""
    operator = {"Authorization": f"Bearer {load_secrets(site.home).gateway_token}"}
    before = server.cpu_seconds()
    calls = call(site.port, requests, CONNECTIONS, for_seconds(TURN_S))[200]
    url = f"http://{HOST}:{site.port}/flush"
    httpx.post(url, headers=operator, trust_env=False, verify=False).raise_for_status()
    return calls, server.cpu_seconds() - before


def reading(churn: models.Churn, site: Site) -> list[Figure]:
    form = Form(
        version=1, columns=tuple(churn.rows[0]), field="label", classes=("No", "Yes")
    ).model_dump_json()
    lines, ids = [orjson.dumps([[list(row.values())], [{"label": "No"}]]) for row in churn.rows], []
    with opened(site.home, 1) as log:
        for _ in range(ROWS // len(lines)):
            entries = [(logged_id().encode(), time.time(), 1, 1, form, line, b"") for line in lines]
            log.append(entries)
            ids += [entry[0].decode() for entry in random.sample(entries, TRUTHS * len(lines) // ROWS)]
        reader, truths = Reader(log), [Truth(request_id=one, truth="Yes") for one in ids]
        timed: dict[str, Callable[[], object]] = {
            f"storing {TRUTHS:,} scattered truths": lambda: add_truths(log, truths, 1).stored,
            f"the newest {WINDOW:,}": lambda: list(islice(reader.rows(Wanted(), backwards=True), WINDOW)),
            f"{WINDOW:,} after a cursor": lambda: list(islice(reader.rows(Wanted(ROWS // 2)), WINDOW)),
            f"the newest {WINDOW:,} with truth": lambda: list(
                islice(reader.rows(Wanted(truth_since=0), backwards=True), WINDOW)
            ),
            "finding one request": lambda: reader.head(ids[len(ids) // 2]),
        }
        return [Figure(f"log of {ROWS:,} rows, {name}: ms", _ms(work)) for name, work in timed.items()]


def _ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    if not work():
        raise SystemExit("The log found nothing.")
    return 1000 * (time.perf_counter() - started)

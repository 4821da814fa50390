"""What nodes and their jobs cost the head: the portal's CPU, the scheduler's pass, and others' writes."""

import time
from collections.abc import Callable
from statistics import mean, quantiles

from sqlalchemy import func, select

from benchmarks.figures import Figure, at_most
from benchmarks.installation import cpu_seconds
from benchmarks.sizing.fleet import GPUS
from noria.services import processes
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Grant, Job, JobShard, Node
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.jobs.resources import SlotRequest
from noria_core.nodes.clusters import Health
from noria_core.nodes.records import Outcome
from noria_core.settings import Service
from noria_plugins.scheduler.loop import Scheduler

WATCH_S, PASS_S = 8, 0.25
_PATIENCE_S = 300


def count(context: Context, table: type[Grant | Node], **where: object) -> int:
    with context.reading() as session:
        return session.scalar(select(func.count()).select_from(table).filter_by(**where)) or 0


def p95_ms(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=20, method="inclusive")[-1]


def await_healthy(context: Context, nodes: int) -> None:
    _until(lambda: count(context, Node, health=Health.HEALTHY) > nodes, "the nodes are healthy")


def fill(context: Context, nodes: int) -> None:
    """A job for every GPU, and half as many again that wait. All but the first are copies of its row."""
    first = context.get(
        Job, queue.submit(context, SlotRequest(gpus=1).job(key="sizing", command=["scripted"]))
    )
    waiting = {"workspace": context.workspace, "state": JobState.WAITING}
    same = {name: getattr(first, name) for name in ("name", "request", "created_by", "cluster", "priority")}
    with context.writing() as session:
        for number in range(1, nodes * GPUS * 3 // 2):
            shard = JobShard(**waiting, number=0, since=now())
            session.add(Job(**waiting, **same, key=f"{first.key}-{number}", models=None, shards=[shard]))
    _until(lambda: count(context, Grant, ended_at=None) >= 0.98 * nodes * GPUS, "the GPUs are granted")


def background(context: Context, case: str) -> list[Figure]:
    """With no user at work."""
    (portal,) = processes.of_program(context.settings.paths, Service.PORTAL)
    used, began, waits = cpu_seconds(portal), time.perf_counter(), []
    while (asked := time.perf_counter()) < began + WATCH_S or len(waits) < 2:
        context.audit("benchmark.wrote", case)
        waits.append(time.perf_counter() - asked)
        time.sleep(0.04)
    share = (cpu_seconds(portal) - used) / (time.perf_counter() - began)
    return [
        Figure(f"{case}: the portal's CPU, % of one core", 100 * share),
        Figure(f"{case}: p95 of one write, ms", p95_ms(waits)),
    ]


def passes(context: Context) -> list[Figure]:
    """In this process, once the portal's scheduler has stopped. The first passes read the whole queue."""
    scheduler, times = Scheduler(context.settings), []
    for _ in range(round(WATCH_S / PASS_S) + 4):
        began = time.thread_time()
        if not scheduler.step():
            raise SystemExit("Another scheduler is in charge.")
        times.append(time.thread_time() - began)
        time.sleep(max(0.0, PASS_S - times[-1]))
    scheduler.close()
    return [
        Figure("the first pass of a new scheduler, CPU ms", 1000 * times[0]),
        Figure("a later pass, mean CPU ms", 1000 * mean(times[4:])),
        Figure("a later pass, most CPU ms", 1000 * max(times[4:])),
        at_most("shards that were wrongly taken for lost", count(context, Grant, outcome=Outcome.LOST), 0),
    ]


def _until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"It is still not so that {what}.")
        time.sleep(0.5)

"""Snapshots of 1,200 nodes with 10,000 claims waiting, for timing one decision."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from noria_core.nodes.resources import WHOLE, Ask, Machine
from noria_plugins.scheduler.decision import Claim, Quota, Snapshot
from noria_plugins.scheduler.policies import ResponseTime

NODES, WAITING, WORKSPACES = 1200, 10_000, 20
DAY = 24 * 3600
NOW = 10.0 * DAY


def snapshots(machines: Sequence[Machine], pods: Sequence[Ask]) -> Iterator[tuple[str, Snapshot]]:
    rng, machines = random.Random(0), machines[:NODES]
    first, second = (
        [Claim(start + n, rng.choice(pods), NOW - n / 10, since=NOW - n / 10) for n in range(WAITING)]
        for start in (0, WAITING)
    )
    empty = Snapshot(machines, first)
    yield "empty cluster", empty
    grants = ResponseTime().decide(empty, NOW).grants
    running = [_running(claim, grants, rng) for claim in first if claim.id in grants]
    yield "full cluster", Snapshot(machines, second, running)
    fair = sum(len(machine.cards) for machine in machines) * WHOLE // WORKSPACES
    quotas = {
        f"w{n}": Quota(fair, weight=1 + n % 3, most_gpu_milli=3 * fair) for n in range(0, WORKSPACES, 2)
    }
    waiting = [_unlike(claim, rng) for claim in second]
    running = [_owned(claim, rng, WORKSPACES // 2) for claim in running]
    yield (
        "full, no two asks alike, gangs, quotas, preemption",
        Snapshot(machines, waiting, running, (), quotas),
    )


def _running(claim: Claim, grants: dict, rng: random.Random) -> Claim:
    since = NOW - rng.uniform(0, DAY)
    return replace(claim, places=grants[claim.id], arrived=since, since=since)


def _owned(claim: Claim, rng: random.Random, workspaces: int) -> Claim:
    workspace, priority = f"w{rng.randrange(workspaces)}", rng.choice((0, 1, 1, 1, 2, 3))
    return replace(claim, workspace=workspace, priority=priority, checkpoints=rng.random() < 0.8)


def _unlike(claim: Claim, rng: random.Random) -> Claim:
    ask = claim.ask._replace(memory_mb=claim.ask.memory_mb + claim.id - WAITING)
    copies, since = rng.choice((2, 4, 16)) if rng.random() < 0.05 else 1, NOW - rng.uniform(0, DAY)
    claim = replace(claim, ask=ask, fewest=copies, most=copies, arrived=since, since=since)
    return _owned(claim, rng, WORKSPACES)

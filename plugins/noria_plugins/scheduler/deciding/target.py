"""Where a claim that cannot start is nearest to fitting."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from noria_core.nodes.resources import Place
from noria_plugins.scheduler.deciding.ageing import OVERDUE
from noria_plugins.scheduler.deciding.node import Node, Want
from noria_plugins.scheduler.deciding.standing import Standing
from noria_plugins.scheduler.deciding.victims import Trial

Tenants = Mapping[str, Sequence[tuple[Standing, Place]]]
"""By node, the shards that run there."""


def nearest_places(trial: Trial, tenants: Callable[[], Tenants]) -> list[Place]:
    """While the room is kept these only come nearer, so the choice holds from pass to pass."""
    claimant, want = trial.claimant, trial.want
    heap = []
    for index, (name, bare) in enumerate(trial.plan.empty.nodes.items()):
        if bare.copies(want, 1):
            stuck = claimant.age == OVERDUE and _is_stuck(trial, bare, tenants().get(name, ()))
            node = trial.node(name)
            heap.append((stuck, _missing(node, bare, want)[0], index, node, bare))
    heapq.heapify(heap)
    places: list[Place] = []
    while heap and len(places) < claimant.claim.fewest:
        stuck, _, index, node, bare = heapq.heappop(heap)
        node, bare = node.copy(), bare.copy()
        places.append(_missing(node, bare, want)[1])
        node.take(want.ask, places[-1])
        bare.take(want.ask, places[-1])
        if bare.copies(want, 1):
            heapq.heappush(heap, (stuck, _missing(node, bare, want)[0], index, node, bare))
    return places


def earliest_start(trial: Trial, places: Sequence[Place], tenants: Tenants, now: float) -> float:
    """As far as time limits tell. A claim without one could end at any moment."""
    start = now
    for name, copies in Counter(place.node for place in places).items():
        node = trial.node(name).copy()
        blocking = [pair for pair in tenants.get(name, ()) if pair[0] not in trial.gone]
        for standing, place in sorted(blocking, key=lambda pair: _end(pair[0], now)):
            if node.copies(trial.want, copies) == copies:
                break
            node.take(standing.claim.ask, place, -1)
            start = max(start, _end(standing, now))
    return start


def _end(standing: Standing, now: float) -> float:
    claim = standing.claim
    return now if claim.time_limit_s is None else claim.since + claim.time_limit_s - claim.held_s


def _missing(node: Node, bare: Node, want: Want) -> tuple[float, Place]:
    """How much of one more shard the node lacks, and on which cards it lacks least."""
    ask = want.ask
    missing = 0.0
    for has, asked in ((node.cpu, ask.cpu_milli), (node.memory, ask.memory_mb), (node.disk, ask.disk_mb)):
        if asked and has < asked:
            missing += 1 - has / asked
    if not ask.gpus:
        return missing, Place(node.machine.name)
    cards = sorted(
        (1 - free / share if free < share else 0, card.number, share)
        for card, free, most in zip(node.machine.cards, node.free(), bare.free(), strict=True)
        if most >= (share := want.of(card))
    )[: ask.gpus]
    missing += sum([card[0] for card in cards]) / ask.gpus
    return missing, Place(node.machine.name, tuple([card[1:] for card in cards]))


def _is_stuck(trial: Trial, bare: Node, tenants: Sequence[tuple[Standing, Place]]) -> bool:
    """Behind claims that have run since before it came, and may never end."""
    node = bare.copy()
    for standing, place in tenants:
        if standing.claim.since < trial.claimant.claim.arrived and standing not in trial.gone:
            node.take(standing.claim.ask, place)
    return not node.copies(trial.want, 1)

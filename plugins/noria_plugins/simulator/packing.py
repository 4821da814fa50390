"""How much of a cluster's GPUs a placement can allocate, when pods keep coming and none ends."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from noria_core.errors import Refusal
from noria_core.nodes.resources import WHOLE, Ask, Machine
from noria_plugins.scheduler.deciding.node import Want
from noria_plugins.scheduler.deciding.placement import BestFit, FirstFit, LeastWaste, Placement
from noria_plugins.scheduler.deciding.reasons import Wait
from noria_plugins.scheduler.deciding.room import Places, Room

PLACEMENTS: dict[str, Callable[[], Placement]] = {
    "least-waste": LeastWaste,
    "first-fit": FirstFit,
    "best-fit": BestFit,
}
_LOAD_PCT = 130


@dataclass(frozen=True)
class Packing:
    allocated_pct: float
    pods: int
    placed: int
    requested_milli: int
    allocated_milli: int


def pack(machines: Sequence[Machine], pods: Sequence[Ask], seed: int, placement: str) -> Packing:
    if placement not in PLACEMENTS:
        raise Refusal(f'"{placement}" is not one of the placements. Choose from: {", ".join(PLACEMENTS)}.')
    capacity = WHOLE * sum(len(machine.cards) for machine in machines)
    drawn = list(_draw(pods, capacity, seed))
    places = place_each(machines, drawn, PLACEMENTS[placement]())
    placed = [pod for pod, found in zip(drawn, places, strict=True) if found]
    allocated = sum(map(_request, placed))
    return Packing(100 * allocated / capacity, len(drawn), len(placed), sum(map(_request, drawn)), allocated)


def place_each(machines: Sequence[Machine], pods: Sequence[Ask], placement: Placement) -> Iterator[Places]:
    """As a policy would if each pod came alone: it knows this pod and those that run, and no others."""
    room = Room.empty(machines, placement)
    for pod in pods:
        placement.count(pod)
        places = room.settle(Want(pod), 1, 1)
        if isinstance(places, Wait):
            placement.count(pod, -1)
        yield () if isinstance(places, Wait) else places


def _draw(pods: Sequence[Ask], capacity: int, seed: int) -> Iterator[Ask]:
    rng, requested = random.Random(seed), 0
    while 100 * requested < _LOAD_PCT * capacity:
        pod = pods[int(rng.random() * len(pods))]
        requested += _request(pod)
        yield pod


def _request(pod: Ask) -> int:
    return pod.gpus * pod.gpu_milli

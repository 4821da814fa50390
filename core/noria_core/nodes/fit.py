"""Whether a request could ever start, and how much of a card it takes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from noria_core.nodes.resources import WHOLE, Ask, Card, Machine


def share_milli(card: Card, ask: Ask) -> int:
    """The thousandths of this card that the ask takes. More than WHOLE if the card is too small."""
    return max(ask.gpu_milli, -(-ask.gpu_memory_mb * WHOLE // card.memory_mb), 1)


def granted_memory_mb(card: Card, ask: Ask, milli: int) -> int:
    """The GPU memory that a share of `milli` thousandths may use."""
    if ask.gpu_memory_mb and milli > ask.gpu_milli:
        return ask.gpu_memory_mb
    return max(card.memory_mb * milli // WHOLE, ask.gpu_memory_mb, 1)


def is_of_model(card: Card, ask: Ask) -> bool:
    return ask.gpu_model.casefold() in card.model.casefold()


def copies_on(machine: Machine, ask: Ask, most: int) -> int:
    """How many shards, up to `most`, the empty machine holds at once."""
    if machine.level < ask.level:
        return 0
    for has, asked in (
        (machine.cpu_milli, ask.cpu_milli),
        (machine.memory_mb, ask.memory_mb),
        (machine.disk_mb, ask.disk_mb),
    ):
        if asked:
            most = min(most, has // asked)
    if not ask.gpus:
        return most
    seats = [WHOLE // share_milli(card, ask) for card in machine.cards if is_of_model(card, ask)]
    # A shard's cards all differ, so no card serves it twice.
    while sum(min(seat, most) for seat in seats) < most * ask.gpus:
        most -= 1
    return most


def never_fits(machines: Sequence[Machine], ask: Ask, copies: int = 1) -> str | None:
    """What is short even when the machines are empty, or None if `copies` shards fit on them at once."""
    if not machines:
        return "nodes: the cluster has none"
    room = 0
    for machine in machines:
        room += copies_on(machine, ask, copies)
        if room >= copies:
            return None
    if room:
        return f"shards that start together: {copies} asked, room for {room}"
    return "; ".join(_shortfalls(machines, ask)) or _short_together(machines, ask)


class _Need(NamedTuple):
    name: str
    asked: int
    has: Callable[[Machine], int]
    shown: Callable[[int], str] = str
    best: str = "on the largest node"


def _needs(ask: Ask) -> list[_Need]:
    def cards(machine: Machine) -> list[Card]:
        return [card for card in machine.cards if is_of_model(card, ask)]

    def large_cards(machine: Machine) -> int:
        return sum(card.memory_mb >= ask.gpu_memory_mb for card in cards(machine))

    gpus = f"{ask.gpu_model} GPUs".lstrip()
    needs = [
        _Need(f"{gpus} of {_mb(ask.gpu_memory_mb)}" if ask.gpu_memory_mb else gpus, ask.gpus, large_cards),
        _Need("level", ask.level, lambda machine: machine.level, best="on the highest node"),
        _Need("cores", ask.cpu_milli, lambda machine: machine.cpu_milli, lambda milli: f"{milli / WHOLE:g}"),
        _Need("memory", ask.memory_mb, lambda machine: machine.memory_mb, _mb),
        _Need("disk", ask.disk_mb, lambda machine: machine.disk_mb, _mb),
    ]
    return [need for need in needs if need.asked]


def _shortfalls(machines: Sequence[Machine], ask: Ask) -> Iterator[str]:
    """What no node has enough of."""
    needs = _needs(ask)
    if ask.gpus and (no_card := _no_such_card(machines, ask)):
        yield no_card
        needs = needs[1:]
    for need in needs:
        if (largest := max(map(need.has, machines))) < need.asked:
            yield f"{need.name}: {need.shown(need.asked)} asked, {need.shown(largest)} {need.best}"


def _no_such_card(machines: Sequence[Machine], ask: Ask) -> str | None:
    cards = [card for machine in machines for card in machine.cards]
    if not cards:
        return f"GPUs: {ask.gpus} asked, 0 on the largest node"
    largest = max((card.memory_mb for card in cards if is_of_model(card, ask)), default=0)
    if not largest:
        models = ", ".join(sorted({card.model for card in cards}))
        return f"GPU model: {ask.gpu_model} asked, the nodes have {models}"
    if largest < ask.gpu_memory_mb:
        card = ask.gpu_model or "card"
        return f"GPU memory: {_mb(ask.gpu_memory_mb)} asked, {_mb(largest)} on the largest {card}"
    return None


def _short_together(machines: Sequence[Machine], ask: Ask) -> str:
    """Each need is met somewhere, so name the first that the nodes with the earlier ones lack."""
    met: list[str] = []
    for need in _needs(ask):
        if (largest := max(map(need.has, machines))) < need.asked:
            return (
                f"{need.name}: {need.shown(need.asked)} asked, {need.shown(largest)} {need.best}"
                f" that has the rest ({', '.join(met)})"
            )
        enough = [machine for machine in machines if need.has(machine) >= need.asked]
        if len(enough) < len(machines):
            met.append(f"{need.name}: {need.shown(need.asked)}")
        machines = enough
    return "GPUs: a share is at most one whole card"


def _mb(amount: int) -> str:
    return f"{amount:,} MB"

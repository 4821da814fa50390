"""The built-in scheduling policies."""

from noria_core.nodes.fit import is_of_model, share_milli
from noria_core.nodes.resources import WHOLE, Ask, Place
from noria_plugins.scheduler.decision import Decision, Snapshot


class GreedyFifo:
    """In order of arrival, passing over what does not fit."""

    strict = False

    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        decision = Decision()
        taken = [*snapshot.others, *((c.ask, place) for c in snapshot.running for place in c.places)]
        for claim in sorted(snapshot.waiting, key=lambda claim: (claim.arrived, claim.id)):
            places: list[Place] = []
            while len(places) < claim.most and not (self.strict and decision.reasons):
                held = [*taken, *((claim.ask, place) for place in places)]
                if not (place := _first_fit(snapshot, held, claim.ask, claim.only)):
                    break
                places.append(place)
            if len(places) >= claim.fewest:
                decision.grants[claim.id] = tuple(places)
                taken += [(claim.ask, place) for place in places]
            else:
                decision.reasons[claim.id] = "too little is free"
                decision.short.add(claim.id)
        return decision


def _first_fit(
    snapshot: Snapshot, taken: list[tuple[Ask, Place]], ask: Ask, only: frozenset[str] | None
) -> Place | None:
    for machine in snapshot.machines:
        here = [(other, place) for other, place in taken if place.node == machine.name]
        asks = [ask, *(other for other, _ in here)]
        shares = [
            (card.number, share_milli(card, ask))
            for card in machine.cards
            if is_of_model(card, ask)
            and share_milli(card, ask) + sum(dict(p.shares).get(card.number, 0) for _, p in here) <= WHOLE
        ]
        if (
            (only is None or machine.name in only)
            and machine.level >= ask.level
            and sum(a.cpu_milli for a in asks) <= machine.cpu_milli
            and sum(a.memory_mb for a in asks) <= machine.memory_mb
            and sum(a.disk_mb for a in asks) <= machine.disk_mb
            and len(shares) >= ask.gpus
        ):
            return Place(machine.name, tuple(shares[: ask.gpus]))
    return None


class StrictFifo(GreedyFifo):
    strict = True


class ResponseTime(StrictFifo):
    pass


class Throughput(GreedyFifo):
    pass


class Utilisation(GreedyFifo):
    pass

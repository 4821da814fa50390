"""One pass over the queue: each claim in turn starts, makes room, has room kept for it, or waits."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from noria_core.nodes.resources import Place
from noria_plugins.scheduler.deciding import reshaping
from noria_plugins.scheduler.deciding.ageing import Ageing
from noria_plugins.scheduler.deciding.order import fairly, in_order
from noria_plugins.scheduler.deciding.placement import LeastWaste
from noria_plugins.scheduler.deciding.plan import Plan
from noria_plugins.scheduler.deciding.preemption import CAN_WAIT, Rules
from noria_plugins.scheduler.deciding.reasons import Wait
from noria_plugins.scheduler.deciding.reservations import Reservation, Reservations
from noria_plugins.scheduler.deciding.standing import Aim, Standing, key_of
from noria_plugins.scheduler.deciding.target import Tenants
from noria_plugins.scheduler.deciding.victims import Trial, by_expendability
from noria_plugins.scheduler.decision import Claim, Decision, Snapshot

# These bound a pass over a long queue. Claims beyond them still start wherever they fit.
_MOST_SHAPES = 200
_MOST_STEPS = 60_000
_STEPS_OF_A_TRIAL = 100


class FairPass:
    def __init__(self, snapshot: Snapshot, now: float, aim: Aim) -> None:
        self._snapshot, self._now, self._aim = snapshot, now, aim
        claims = [*snapshot.running, *snapshot.waiting]
        self._plan = Plan(snapshot, LeastWaste(claim.ask for claim in claims))
        self._ageing = Ageing(claims, now)
        self._reservations = Reservations(self._plan.room)
        self._blocked: dict[Hashable, Wait] = {}
        self._shut_out: dict[Hashable, Wait] = {}
        """The kinds of claim that are blocked with no room kept from them."""
        self._steps = 0

    def decide(self) -> Decision:
        plan = self._plan
        waiting = [self._standing(claim) for claim in self._snapshot.waiting]
        for standing in waiting:
            standing.account.waiting += not standing.claim.spare
        for standing in in_order(standing for standing in waiting if not standing.claim.spare):
            if why := self._consider(standing):
                plan.wait(standing.claim, why)
        if plan.has_more_to_give:
            self._reservations.keep_all()
            plan.give_the_rest()
        self._reservations.keep_all(False)
        if not plan.stopping:
            self._reshape()
        self._start_spares([standing for standing in waiting if standing.claim.spare])
        return plan.decision

    def _consider(self, standing: Standing) -> Wait | None:
        claim, reservations = standing.claim, self._reservations
        if len(self._blocked) >= _MOST_SHAPES or (self._steps >= _MOST_STEPS and self._plan.decision.preempt):
            reservations.keep_all()
            return Wait.LIMIT if reservations.bars(standing) else self._plan.start(claim)
        shape = (claim.ask, claim.fewest, claim.only, claim.patient)
        kind = (shape, claim.workspace, claim.priority, standing.age, standing.covered)
        if why := self._shut_out.get(kind):
            return why
        kept = reservations.arrange_for(standing)
        if reservations.bars(standing):
            return Wait.LIMIT
        why = self._plan.start(claim)
        if why is None or why is Wait.STOPPING:
            return why
        why = self._blocked.get((kind, kept)) or self._make_room(standing, why)
        if why and why is not Wait.STOPPING:
            self._blocked[kind, kept] = why
            if not any(kept):
                self._shut_out[kind] = why
        return why

    def _make_room(self, standing: Standing, why: Wait) -> Wait | None:
        plan, claim, reservations = self._plan, standing.claim, self._reservations
        if hopeless := plan.hopeless(claim):
            return hopeless
        want = plan.want(claim)
        reserves = why is not Wait.LIMIT and reservations.has_place_for(want, claim.fewest)
        if why is not Wait.LIMIT and reservations.are_in_the_way(want, claim.fewest):
            why = Wait.BEHIND
        if not claim.patient:
            return why
        rules = Rules(standing, self._aim, self._now)
        if reserves or self._steps < _MOST_STEPS:
            trial = Trial(plan, standing)
            enough = trial.search(self._running, rules.cause_now)
            self._steps += trial.steps + _STEPS_OF_A_TRIAL
            if enough and not (self._was_stopping and CAN_WAIT.intersection(trial.gone.values())):
                for victim, cause in trial.gone.items():
                    plan.preempt(victim.claim, cause)
                self._shut_out.clear()
                return plan.start(claim)
            if reserves:
                reservations.add(Reservation(rules, trial, lambda: self._tenants, self._now))
        if standing.account.limited:
            reservations.first_of.setdefault(claim.workspace, rules)
        return why

    def _reshape(self) -> None:
        plan, now, reservations = self._plan, self._now, self._reservations
        held = list(reservations.held.values())
        blocked = [reservation.rules for reservation in held] + list(reservations.first_of.values())[:4]
        if not blocked:
            return reshaping.grow(plan, self._snapshot.running, now)
        if any(reshaping.shrink_for(plan, rules.claimant, self._running, now) for rules in blocked):
            return None
        for reservation in held:
            if not reshaping.could_gather(reservation.trial):
                continue
            nodes = dict.fromkeys(place.node for place in reservation.places)
            tenants = dict.fromkeys(other for node in nodes for other, _ in self._tenants.get(node, ()))
            if reshaping.move_for(plan, reservation.rules, tenants, now):
                return None
        return None

    def _start_spares(self, spares: list[Standing]) -> None:
        plan = self._plan
        # They would take the room that a claim which is stopping needs when it returns.
        unsettled = bool(plan.stopping and (plan.decision.reasons or plan.decision.preempt))
        for standing in fairly(sorted(spares, key=key_of)):
            if why := Wait.SPARE if unsettled else plan.start(standing.claim):
                plan.wait(standing.claim, why)
            else:
                plan.widen(standing.claim)

    def _standing(self, claim: Claim) -> Standing:
        return Standing(claim, self._aim, self._plan.ledger, self._ageing, self._now)

    @cached_property
    def _was_stopping(self) -> bool:
        return any(claim.stopping for claim in self._snapshot.running)

    @cached_property
    def _running(self) -> list[Standing]:
        staying = [self._standing(claim) for claim in self._snapshot.running if not claim.stopping]
        return by_expendability(staying, self._plan.ledger)

    @cached_property
    def _tenants(self) -> Tenants:
        tenants: defaultdict[str, list[tuple[Standing, Place]]] = defaultdict(list)
        for standing in self._running:
            for place in standing.claim.places:
                tenants[place.node].append((standing, place))
        return tenants

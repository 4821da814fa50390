"""One pass in order of arrival. It knows no priority, fair share or ageing, and preempts only spare work."""

from noria_plugins.scheduler.deciding.ageing import Ageing
from noria_plugins.scheduler.deciding.placement import BestFit
from noria_plugins.scheduler.deciding.plan import Plan
from noria_plugins.scheduler.deciding.reasons import Stop, Wait
from noria_plugins.scheduler.deciding.standing import Aim, Standing
from noria_plugins.scheduler.deciding.victims import Trial
from noria_plugins.scheduler.decision import Claim, Decision, Snapshot

_NO_AIM = Aim(lambda size, held_s: 0, margin=None)


def in_order_of_arrival(snapshot: Snapshot, now: float, strict: bool) -> Decision:
    plan = Plan(snapshot, BestFit())
    waiting = sorted(snapshot.waiting, key=lambda claim: (claim.spare, claim.arrived, claim.id))
    spares = [claim for claim in snapshot.running if claim.spare]
    closed = False
    for claim in waiting:
        why = Wait.BEHIND if closed else plan.start(claim)
        if why and why is not Wait.STOPPING and not closed and not claim.spare:
            hopeless = plan.hopeless(claim)
            if not hopeless and claim.patient:
                why = plan.start(claim) if spares and _send_away(plan, claim, spares, now) else why
                closed = strict and why is not Wait.STOPPING
            why = hopeless or why
        if why:
            plan.wait(claim, why)
    plan.give_the_rest()
    return plan.decision


def _send_away(plan: Plan, claim: Claim, spares: list[Claim], now: float) -> bool:
    ageing = Ageing((), now)
    claimant, *others = (Standing(one, _NO_AIM, plan.ledger, ageing, now) for one in (claim, *spares))
    trial = Trial(plan, claimant)
    if enough := trial.search(others, lambda other: Stop.SPARE):
        for victim in trial.gone:
            plan.preempt(victim.claim, Stop.SPARE)
    return enough

"""Restarting claims that will run again at once: elsewhere, with fewer shards, or with more."""

from collections.abc import Collection, Mapping, Sequence

from noria_plugins.scheduler.deciding.ageing import FRESH
from noria_plugins.scheduler.deciding.ledger import amount_of
from noria_plugins.scheduler.deciding.node import Want
from noria_plugins.scheduler.deciding.plan import Plan
from noria_plugins.scheduler.deciding.preemption import SETTLE_S, Rules
from noria_plugins.scheduler.deciding.reasons import Stop, Wait
from noria_plugins.scheduler.deciding.standing import Standing, key_of
from noria_plugins.scheduler.deciding.victims import Trial
from noria_plugins.scheduler.decision import Claim

SHRINK_AFTER_S = 60
_MOST_TRIED = 8
_RETURNING = (Stop.MOVE, Stop.SHRINK)


def shrink_for(plan: Plan, claimant: Standing, running: Sequence[Standing], now: float) -> bool:
    """Take back shards that elastic claims have beyond their fewest."""
    elastic = [
        other
        for other in running
        if len((claim := other.claim).places) > claim.fewest
        and claim.checkpoints
        and now - claim.since >= SHRINK_AFTER_S
        and (claim.priority <= claimant.claim.priority or claimant.age != FRESH)
    ][:_MOST_TRIED]
    groups = [[one] for one in elastic] + [elastic[:count] for count in range(2, len(elastic) + 1)]
    return any(_restart(plan, claimant, dict.fromkeys(group, Stop.SHRINK)) for group in groups)


def could_gather(trial: Trial) -> bool:
    """Whether enough is free in all, which is far quicker to tell than whether moves would help."""
    demand, free = trial.claimant.demand, trial.plan.room.free()
    if not (free.gpu or free.cpu):
        return False
    for victim in trial.gone:
        free = free.plus(amount_of(victim.claim.ask, victim.claim.places))
    return demand.gpu <= free.gpu and demand.cpu <= free.cpu


def move_for(plan: Plan, rules: Rules, tenants: Collection[Standing], now: float) -> bool:
    """Clear the nodes where the claimant is nearest to fitting, if their smaller claims fit elsewhere."""
    claimant = rules.claimant

    def cause(other: Standing) -> Stop | None:
        claim = other.claim
        movable = claim.checkpoints and claim.priority <= claimant.claim.priority
        if movable and other.demand < claimant.demand and now - claim.since >= SETTLE_S:
            return rules.cause_now(other) or Stop.MOVE
        return rules.cause_now(other)

    trial = Trial(plan, claimant)
    in_order = sorted(tenants, key=lambda other: (rules.cause_now(other) is None, other.demand))
    return trial.search(in_order, cause) and _restart(plan, claimant, trial.gone)


def may_grow(claim: Claim, now: float) -> bool:
    short = len(claim.places) < claim.most and claim.checkpoints and not claim.spare
    return short and now - claim.since >= SETTLE_S


def grow(plan: Plan, running: Sequence[Claim], now: float) -> None:
    """Restart one elastic claim, if it would gain a quarter, or all that it lacks, on quiet nodes."""
    elastic = sorted((c for c in running if may_grow(c, now)), key=lambda c: (-c.priority, c.since, c.id))
    if not elastic:
        return
    busy = {place.node for claim in running if now - claim.since < SETTLE_S for place in claim.places}
    busy.update(place.node for places in plan.decision.grants.values() for place in places)
    quiet = frozenset(plan.room.nodes) - busy
    for claim in elastic:
        lacks = claim.most - len(claim.places)
        gain = min(-(-len(claim.places) // 4), lacks)
        if plan.more_allowed(claim, gain) < gain:
            continue
        want = Want(
            claim.ask, quiet if claim.only is None else quiet & claim.only, plan.want(claim, gain).widest
        )
        if plan.room.holds(want, gain):
            plan.preempt(claim, Stop.GROW)
            return


def _restart(plan: Plan, claimant: Standing, victims: Mapping[Standing, Stop]) -> bool:
    """Preempt them only if the queue, as it will then be, places both the claimant and those who return."""
    returning = [victim for victim, why in victims.items() if why in _RETURNING]
    changes = [(victim.claim, victim.claim.places, -1) for victim in victims]
    for change in changes:
        plan.shift(*change)
    fits = True
    for standing in sorted([claimant, *returning], key=key_of):
        claim = standing.claim
        places = plan.find(claim)
        if isinstance(places, Wait):
            fits = False
            break
        plan.ledger[claim.workspace].book(claim, places)
        changes.append((claim, places, 1))
    for claim, places, times in changes:
        plan.shift(claim, places, -times)
    if fits:
        for victim, why in victims.items():
            plan.preempt(victim.claim, why)
        plan.wait(claimant.claim, Wait.STOPPING)
    return fits

"""When a rollout moves on, and when it turns back. These functions read nothing but their arguments."""

import math
from typing import NamedTuple

from noria_core.database.tables import Listing, Rollout
from noria_core.database.tables.gating import RolloutState
from noria_core.gateway.plans import Traffic
from noria_core.states import ListingState, ListingType
from noria_pipelines.gating.records import Count, Evidence, Policy

NEXT = {
    RolloutState.SHADOW: RolloutState.CANARY,
    RolloutState.CANARY: RolloutState.FULL,
    RolloutState.FULL: RolloutState.DONE,
}
"""The stages. From each, and from waiting, a rollout may also be rolled back, rejected or ended."""
OPEN = (RolloutState.WAITING, *NEXT)

_FALSE_ROLL_BACKS = 0.05
_FEWEST_ERRORS, _STANDARD_ERRORS = 3, 3


class Step(NamedTuple):
    state: RolloutState
    reason: str


def level_of(look: int) -> float:
    """For the looks from 1 on. However many there are, their levels add up to less than the whole."""
    return _FALSE_ROLL_BACKS / (look * (look + 1))


def live_version(listing: Listing | None) -> int | None:
    return listing.live_version if listing and listing.state is ListingState.PUBLISHED else None


def interruption(rollout: Rollout, listing: Listing | None) -> Step | None:
    """What someone else has done that ends it."""
    live, entered = live_version(listing), rollout.since is not None
    expected = {rollout.previous}
    if rollout.state is RolloutState.FULL:
        expected = {rollout.version} if entered else {rollout.previous, rollout.version}
    if live is None and (rollout.staged or live not in expected):
        return Step(RolloutState.ENDED, "The service is closed.")
    if live not in expected:
        return Step(RolloutState.ENDED, f"Version {live} was made live meanwhile.")
    if not (listing and rollout.staged):
        return None
    traffic = Traffic(**listing.traffic)
    has_role = {
        RolloutState.SHADOW: rollout.version == traffic.shadow,
        RolloutState.CANARY: rollout.version in traffic.canary,
    }
    if (
        listing.type is not ListingType.API
        or all(listed.version != rollout.previous for listed in listing.versions)
        or (entered and not has_role.get(rollout.state, True))
    ):
        return Step(RolloutState.ENDED, "Someone changed which versions are served.")
    return None


def next_step(state: RolloutState, evidence: Evidence, policy: Policy, seconds: float) -> Step | None:
    """For a stage that has lasted so long. Without a count of truths, the kind can take none."""
    calls, test = evidence.calls or Count(), evidence.test
    if _fails_too_often(calls, evidence.rival_calls or Count(), policy.errors_percent / 100):
        return Step(RolloutState.ROLLED_BACK, f"It failed on {calls.failed:,} of {calls.calls:,} calls.")
    if test and evidence.level and test.p_worse < evidence.level:
        losses = f"{test.metric} {test.ours:.4g} against {test.theirs:.4g}"
        worse = f"It is worse than version {evidence.rival} on {test.rows:,} logged rows: {losses}."
        return Step(RolloutState.ROLLED_BACK, worse)
    if state is RolloutState.FULL and seconds < policy.watch_s:
        return None
    if calls.calls < policy.calls:
        lack = f"Only {calls.calls:,} of {policy.calls:,} calls came in time."
    elif evidence.truths is not None and evidence.truths < policy.truths:
        lack = f"Only {evidence.truths:,} of {policy.truths:,} true answers came in time."
        lack += f"\n{evidence.problem}" if evidence.problem else ""
    else:
        sound = (
            f"Nothing spoke against it in {calls.calls:,} calls and {evidence.truths or 0:,} true answers."
        )
        return Step(NEXT[state], sound)
    if seconds < policy.stage_s:
        return None
    return Step(NEXT[state] if policy.unproven == "go-on" else RolloutState.ROLLED_BACK, lack)


def _fails_too_often(ours: Count, theirs: Count, allowed: float) -> bool:
    """Beyond the share that fails with the other version too, which is the callers' doing."""
    if ours.failed < _FEWEST_ERRORS:
        return False
    share, variance = allowed, allowed * (1 - allowed) / ours.calls
    if theirs.failed:
        both = (ours.failed + theirs.failed) / (ours.calls + theirs.calls)
        share += theirs.failed / theirs.calls
        variance += both * (1 - both) * (1 / ours.calls + 1 / theirs.calls)
    return ours.failed / ours.calls > share + _STANDARD_ERRORS * math.sqrt(variance)

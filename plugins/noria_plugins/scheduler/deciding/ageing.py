"""When a claim has waited too long."""

from collections.abc import Iterable

from noria_plugins.scheduler.decision import Claim

HOUR = 3600
TURN_S = HOUR
"""How long a claim runs, once it has waited too long, before its running counts against it."""
DUE_S, DUE_PER_HELD = 2 * HOUR, 20
OVERDUE_S, OVERDUE_PER_HELD = 6 * HOUR, 2
LONGEST_S = 7 * 24 * HOUR
_SLACK_S = 600
"""So that a victim is not due by the time that it has stopped, and takes its room back."""

FRESH, DUE, OVERDUE = range(3)


def waited_s(claim: Claim, now: float) -> float:
    return claim.waited_s if claim.places else claim.waited_s + max(now - claim.since, 0)


def held_s(claim: Claim, now: float) -> float:
    return claim.held_s + max(now - claim.since, 0) if claim.places else claim.held_s


class Ageing:
    """A due claim goes first in its workspace and priority. An overdue one goes first of all."""

    def __init__(self, claims: Iterable[Claim], now: float) -> None:
        # In a backlog everything waits long without being passed over, and priority must go on counting.
        crowd = sum(waited_s(claim, now) >= OVERDUE_S for claim in claims if not claim.spare)
        self._overdue_s = OVERDUE_S * max(crowd, 1)

    def age(self, claim: Claim, waited: float, held: float) -> int:
        if claim.places:
            waited, held = waited + _SLACK_S, max(held - TURN_S, 0)
        if waited < DUE_S or claim.spare:
            return FRESH
        if not claim.checkpoints:
            # What it has run so far is lost if it is stopped.
            held = 0
        if waited >= min(self._overdue_s + OVERDUE_PER_HELD * held, LONGEST_S):
            return OVERDUE
        return DUE if waited >= DUE_S + DUE_PER_HELD * held else FRESH

"""Who may take whose room.

A claim preempts only those that will queue behind it, so that no victim comes back to take the room.
"""

from noria_plugins.scheduler.deciding.ageing import DUE, FRESH, OVERDUE
from noria_plugins.scheduler.deciding.reasons import Stop
from noria_plugins.scheduler.deciding.standing import Aim, Standing

SETTLE_S = 600
"""How long a claim runs before it is preempted merely to let another take a turn."""
CAN_WAIT = frozenset((Stop.TURN, Stop.FAIRNESS))
"""Nobody is preempted for these while another claim is stopping, since that may make room enough."""


class Rules:
    """For one claim that waits, as things stand at its place in the queue."""

    def __init__(self, claimant: Standing, aim: Aim, now: float) -> None:
        self.claimant, self._margin, self._now = claimant, aim.margin, now
        account = claimant.account
        self._load = (account.share(account.used), account.waiting)
        self._share_with = account.share(account.used.plus(claimant.demand))

    def cause(self, victim: Standing) -> Stop | None:
        mine, theirs = self.claimant, victim
        if victim.claim.spare:
            return None if mine.claim.spare else Stop.SPARE
        stranger = mine.account is not theirs.account
        if mine.claim.spare or (stranger and theirs.covered):
            return None
        if theirs.age == OVERDUE:
            return self._overdue(victim) if mine.age == OVERDUE and mine.key < theirs.key else None
        if stranger and mine.covered:
            return Stop.RECLAIM
        if mine.claim.priority > theirs.claim.priority:
            return Stop.PRIORITY
        if mine.age == OVERDUE:
            return self._overdue(victim)
        if mine.claim.priority < theirs.claim.priority or not theirs.claim.checkpoints:
            return None
        if stranger and theirs.share_without >= self._share_with:
            return Stop.FAIRNESS
        if stranger and (theirs.share_without, theirs.account.waiting + 1) < self._load:
            return None
        return Stop.TURN if self._has_turn(victim) else None

    def cause_now(self, victim: Standing) -> Stop | None:
        cause = self.cause(victim)
        settling = cause in CAN_WAIT and self.claimant.age < DUE and self._now - victim.claim.since < SETTLE_S
        return None if settling else cause

    def could_send_away(self, other: Standing) -> bool:
        """Whether a claim behind it may use its room meanwhile, because it can be preempted in time."""
        mine, account = self.claimant, other.account
        if not other.claim.checkpoints:
            return False
        if account is mine.account:
            # It can take the room once it has aged. Keeping it idle until then costs more.
            early = mine.age == FRESH and other.claim.priority == mine.claim.priority
            return early or self.cause(other) is not None
        if mine.age == OVERDUE and account.has_quota:
            # Once it runs, its quota may come to cover it.
            return False
        other.share_without = account.share(account.used)
        return self.cause(other) is not None

    def _overdue(self, victim: Standing) -> Stop | None:
        allowed = victim.claim.checkpoints and victim.claim.priority <= self.claimant.claim.priority
        return Stop.OVERDUE if allowed else None

    def _has_turn(self, victim: Standing) -> bool:
        mine = self.claimant
        if self._margin is None or victim.key < mine.key:
            return False
        if mine.age == DUE or (mine.claim.ask.gpus and not victim.claim.ask.gpus):
            return True
        return victim.cost >= mine.cost * self._margin

"""From what nodes report to the end of a grant, and from there to a shard's next state."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from noria_core.database.tables import Grant, JobShard, Node
from noria_core.jobs.records import MOVES, JobState
from noria_core.nodes.records import Outcome, ShardReport
from noria_plugins.scheduler.roster import Roster

_FAILURES = (Outcome.FAILED, Outcome.REFUSED)
_MOST_FAULTS = 3


def enter(shard: JobShard, state: JobState, reason: str, now: datetime) -> None:
    if state not in MOVES[shard.state]:
        raise ValueError(f"A shard cannot go from {shard.state} to {state}.")
    shard.held_s = shard.seconds(JobState.RUNNING, (shard.grant and shard.grant.ended_at) or now)
    shard.waited_s = shard.seconds(JobState.WAITING, now)
    shard.state, shard.reason, shard.since, shard.place = state, reason, now, None


def give_notice(shard: JobShard, reason: str, grace_s: float, now: datetime) -> None:
    """The first reason stands. A later notice can only shorten the grace."""
    if grant := shard.holding:
        kill_at = now + timedelta(seconds=grace_s)
        grant.notice, grant.kill_at = grant.notice or reason, min(grant.kill_at or kill_at, kill_at)


def follow(
    shard: JobShard, grant: Grant, roster: Roster, nodes: Mapping[str, Node], now: datetime, every: timedelta
) -> bool:
    """Take in the node's report on a shard, and say whether that matters to a decision.

    Progress and use are written only `every` so often.
    """
    report, before = roster.report_on(grant), (shard.listens, shard.reason)
    last_seen = max(shard.noted_at or grant.created_at, grant.created_at)
    if report and (report.outcome or not shard.noted_at or now - shard.noted_at >= every):
        _note(shard, grant, report, now)
    if report and report.outcome:
        grant.outcome, grant.reason = report.outcome, report.reason
    elif grant.node not in nodes or roster.is_lost(grant.node):
        grant.outcome, grant.reason = Outcome.LOST, f"its node {grant.node} fell silent"
    else:
        return (shard.listens, shard.reason) != before
    # Noria may have been down since.
    ran_s = report and report.ran_s
    grant.ended_at = min(now, grant.created_at + timedelta(seconds=ran_s)) if ran_s else last_seen
    roster.count_end(grant)
    if grant.outcome is Outcome.BROKEN:
        shard.faults, shard.move = shard.faults + 1, {"grant": None, "from": grant.node, "to": None}
        grant.outcome = Outcome.BROKEN if shard.faults < _MOST_FAULTS else Outcome.FAILED
    if grant.node in nodes:
        nodes[grant.node].changed_at = now
    return True


def conclude(members: Sequence[JobShard], grace_s: float, now: datetime) -> None:
    """Move running shards that start and stop as one, once none of them holds a slot."""
    grants = [shard.grant for shard in members if shard.grant]
    broken = [grant for grant in grants if grant.outcome not in (None, Outcome.SUCCEEDED)]
    if any(shard.holding for shard in members):
        for shard in members if broken else ():
            give_notice(shard, f"shard {broken[0].number} has stopped", grace_s, now)
        return
    # When a machine goes, the shards on the others fail first, through no fault of theirs.
    gone = [
        one
        for one in broken
        if one.outcome is Outcome.LOST or (one.outcome not in _FAILURES and not one.notice)
    ]
    failed = [one for one in broken if one.outcome in _FAILURES and not one.notice]
    for shard in members:
        if not broken:
            enter(shard, JobState.SUCCEEDED, "", now)
        elif failed and not gone:
            own = shard.grant in failed
            reason = shard.grant.reason if own and shard.grant else f"shard {failed[0].number} failed"
            enter(shard, JobState.FAILED if own else JobState.CANCELLED, reason, now)
        else:
            enter(shard, JobState.WAITING, gone[0].reason if gone else broken[0].notice or "", now)


def _note(shard: JobShard, grant: Grant, report: ShardReport, now: datetime) -> None:
    shard.listens = shard.listens or report.listens
    shard.reason = "" if report.outcome else grant.notice or report.reason
    shard.usage, shard.noted_at = report.usage.model_dump(), now
    if report.progress and (progress := report.progress.model_dump()) != shard.progress:
        shard.progress, shard.progress_at = progress, now
        if grant.first_step is None or report.progress.step < grant.first_step:
            grant.first_step, grant.first_step_at = report.progress.step, now

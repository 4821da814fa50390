"""Bringing a job in line with what people want of it and with its nodes, and summing up its shards."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property

from noria_core.database.tables import Grant, Job, JobShard, Node
from noria_core.jobs.queue import request_of
from noria_core.jobs.records import JobRequest, JobState, Teamwork
from noria_core.nodes.clusters import Health
from noria_core.nodes.records import Outcome
from noria_plugins.scheduler.runs import conclude, enter, give_notice

# Long enough for a checkpoint, from which another try resumes.
_CANCEL_GRACE_S = 5.0
_CANCELLED, _SUSPENDED = "it was cancelled", "it was suspended"


class LiveJob:
    def __init__(self, row: Job) -> None:
        self.row, self.work = row, (row.workspace, row.key)
        self.held = self._holders()
        self.edition = 0
        """Counts the times that it has been settled."""

    @cached_property
    def request(self) -> JobRequest:
        return request_of(self.row)

    @cached_property
    def teams(self) -> list[list[JobShard]]:
        """Its shards, grouped as they start and stop."""
        shards = self.row.shards
        return [shards] if self.request.teamwork is Teamwork.TOGETHER else [[shard] for shard in shards]

    def is_helper(self, shard: JobShard) -> bool:
        return shard.number > 0 and self.request.teamwork is Teamwork.HELPING

    def is_overdue(self, now: datetime) -> bool:
        limit = self.request.time_limit_s
        return bool(
            limit and any(s.seconds(JobState.RUNNING, now) >= limit and not g.notice for s, g in self.held)
        )

    def settle(self, nodes: Mapping[str, Node], grace_s: float, now: datetime) -> None:
        for team in self.teams:
            if members := [shard for shard in team if shard.state is JobState.RUNNING]:
                conclude(members, grace_s, now)
        for shard in self.row.shards:
            self._limit_time(shard, now)
        ending = self._ending()
        for team in self.teams:
            self._steer(team, ending, nodes, grace_s, now)
        self._sum_up(now)
        self.held, self.edition = self._holders(), self.edition + 1

    def _holders(self) -> list[tuple[JobShard, Grant]]:
        return [(shard, grant) for shard in self.row.shards if (grant := shard.holding)]

    def _sum_up(self, now: datetime) -> None:
        """A job stands where its least finished shard does."""
        order = list(map(JobState, ("running", "waiting", "suspended", "failed", "cancelled", "succeeded")))
        counted = [shard for shard in self.row.shards if shard.holding or not self.is_helper(shard)]
        shard = min(counted, key=lambda shard: order.index(shard.state))
        named = shard.state is JobState.FAILED and len(counted) > 1
        self.row.state = shard.state
        self.row.reason = f"shard {shard.number}: {shard.reason}" if named else shard.reason
        if shard.state.ended:
            self.row.ended_at = now
            self.row.refused = bool(shard.grant and shard.grant.outcome is Outcome.REFUSED)

    def _limit_time(self, shard: JobShard, now: datetime) -> None:
        limit = self.request.time_limit_s
        if not limit:
            return
        reason = f"it ran past its time limit of {limit:g} s"
        if shard.seconds(JobState.RUNNING, now) >= limit or (shard.grant and shard.grant.notice == reason):
            give_notice(shard, reason, _CANCEL_GRACE_S, now)
            if shard.state is JobState.WAITING:
                enter(shard, JobState.FAILED, reason, now)

    def _ending(self) -> tuple[JobState, str] | None:
        """What becomes of the shards that have not ended, if the job is over."""
        lead = self.row.shards[0]
        if lead.state is JobState.SUCCEEDED and self.request.teamwork is not Teamwork.APART:
            return JobState.SUCCEEDED, "the job finished without it"
        if self.row.cancelled:
            return JobState.CANCELLED, _CANCELLED
        failed = (s for s in self.row.shards if s.state is JobState.FAILED and not self.is_helper(s))
        return (JobState.CANCELLED, f"shard {first.number} failed") if (first := next(failed, None)) else None

    def _steer(
        self,
        team: list[JobShard],
        ending: tuple[JobState, str] | None,
        nodes: Mapping[str, Node],
        grace_s: float,
        now: datetime,
    ) -> None:
        if ending:
            notice, grace_s = (
                ending[1],
                0 if ending[0] is JobState.SUCCEEDED else min(grace_s, _CANCEL_GRACE_S),
            )
        elif self.row.suspended:
            notice = _SUSPENDED
        else:
            reasons = (self._must_leave(shard, grant, nodes) for shard in team if (grant := shard.holding))
            notice = next(filter(None, reasons), "")
        for shard in team:
            if shard.state is JobState.RUNNING:
                if notice:
                    give_notice(shard, notice, grace_s, now)
            elif ending and not shard.state.ended:
                enter(shard, *ending, now)
            elif shard.state is JobState.WAITING and self.row.suspended:
                enter(shard, JobState.SUSPENDED, _SUSPENDED, now)
            elif shard.state is JobState.SUSPENDED and not self.row.suspended:
                enter(shard, JobState.WAITING, "", now)

    def _must_leave(self, shard: JobShard, grant: Grant, nodes: Mapping[str, Node]) -> str | None:
        node = nodes[grant.node]
        if grant.cluster != self.row.cluster or (shard.move and shard.move["grant"] == grant.id):
            return "it was moved"
        if node.suspended:
            return f"its node {node.name} was suspended"
        if grant.cluster not in node.serves or node.health is Health.STOPPING:
            return f"its node {node.name} is leaving the cluster"
        if any(gpu["number"] in node.set_aside for gpu in grant.slot["gpus"]):
            return "its GPU was set aside"
        return None

"""A job's rows, as the claims that a policy sees."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from noria_core.database.tables import Grant, JobShard, Node
from noria_core.jobs.records import JobRequest, JobState
from noria_core.nodes.fit import copies_on, never_fits
from noria_core.nodes.inventory import has_engine, is_local, machine_of
from noria_core.nodes.resources import WHOLE, Place
from noria_plugins.scheduler.decision import Claim
from noria_plugins.scheduler.lifecycle import LiveJob

_EARLIER_TRY = "an earlier try at this work is still stopping"
_NO_LEAD = "it waits for shard 0"
ENDING, ENDLESS, SPARE = range(3)


@dataclass
class Team:
    job: LiveJob
    shards: list[JobShard]
    cluster: str
    claim: Claim
    reason: str = ""
    place: int = 0
    """These two as they were last written."""

    @property
    def deference(self) -> int:
        """Spare work gives way to endless work, and that to work that ends."""
        return SPARE if self.claim.spare else ENDLESS if self.job.request.endless else ENDING

    @property
    def group(self) -> tuple[str, str]:
        return self.claim.workspace, self.job.request.spread

    def waited_s(self, now: datetime) -> float:
        return self.claim.waited_s + now.timestamp() - self.claim.since

    def fits(self, node: Node) -> bool:
        """Whether the node, when empty, would hold one of its shards."""
        return _can_run(node, self.job.request) and bool(copies_on(machine_of(node), self.claim.ask, 1))


class Claims:
    """Each job's are kept until it is summed up again. All are void once the nodes have changed."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._nodes = nodes
        self._kept: dict[LiveJob, tuple[int, list[Team]]] = {}
        self._capable: dict[tuple[str, str, bool], tuple[frozenset[str], bool]] = {}

    def of(self, jobs: Collection[LiveJob]) -> list[Team]:
        running = {job.work: job for job in jobs if job.held}
        kept, self._kept = self._kept, {}
        for job in jobs:
            if running.get(job.work, job) is not job:
                job.row.reason = _EARLIER_TRY
            elif job in kept and kept[job][0] == job.edition:
                self._kept[job] = kept[job]
            else:
                self._kept[job] = job.edition, list(self._teams(job))
        return [team for _, teams in self._kept.values() for team in teams]

    def _teams(self, job: LiveJob) -> Iterable[Team]:
        for shards in job.teams:
            lead, grants = shards[0], [grant for shard in shards if (grant := shard.holding)]
            if not grants and lead.state is not JobState.WAITING:
                continue
            if not grants and job.is_helper(lead) and job.row.shards[0].state is not JobState.RUNNING:
                lead.reason, lead.place = _NO_LEAD, None
                continue
            cluster = grants[0].cluster if grants else job.row.cluster
            yield Team(job, shards, cluster, self._claim(job, shards, grants, cluster))

    def _claim(self, job: LiveJob, shards: list[JobShard], grants: list[Grant], cluster: str) -> Claim:
        lead, request, helps = shards[0], job.request, job.is_helper(shards[0])
        return Claim(
            id=lead.id,
            ask=request.needs.ask(),
            arrived=job.row.created_at.timestamp(),
            workspace=job.row.workspace,
            priority=job.row.priority.rank,
            fewest=request.at_once,
            most=len(shards),
            places=tuple(map(_place, grants)),
            since=lead.since.timestamp(),
            waited_s=lead.waited_s,
            held_s=lead.held_s,
            time_limit_s=request.time_limit_s,
            checkpoints=any(shard.listens for shard in shards),
            stopping=any(grant.notice for grant in grants),
            spare=helps or request.spare,
            grows=request.spare,
            patient=request.wait or helps or job.row.started_at is not None,
            only=self._allowed(cluster, request, shards),
        )

    def _allowed(self, cluster: str, request: JobRequest, shards: list[JobShard]) -> frozenset[str] | None:
        """A move is a wish: if it leaves no node that would hold the job, that goes wherever it can."""
        case = cluster, request.engine, request.local
        if case not in self._capable:
            ready = [node for node in self._nodes.values() if node.takes_jobs and cluster in node.serves]
            names = frozenset(node.name for node in ready if _can_run(node, request))
            self._capable[case] = names, len(names) == len(ready)
        capable, is_all = self._capable[case]
        if moves := [shard.move for shard in shards if shard.move]:
            wished = (capable & {move["to"] for move in moves} or capable) - {move["from"] for move in moves}
            machines = [machine_of(self._nodes[name]) for name in wished]
            if machines and not never_fits(machines, request.needs.ask(), request.at_once):
                return wished
        return None if is_all else capable


def _can_run(node: Node, request: JobRequest) -> bool:
    return has_engine(node, request.engine) and (is_local(node) or not request.local)


def _place(grant: Grant) -> Place:
    shares = tuple((gpu["number"], round(gpu["fraction"] * WHOLE)) for gpu in grant.slot["gpus"])
    return Place(grant.node, shares)

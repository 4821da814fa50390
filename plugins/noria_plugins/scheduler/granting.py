"""One cluster's turn: its rows become a snapshot, and the policy's decision becomes rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from noria_core.database.tables import ClusterQuota, Grant, JobShard, Node
from noria_core.jobs.queue import INSUFFICIENT
from noria_core.jobs.records import GpuShare, JobState, Needs, Slot
from noria_core.nodes.fit import granted_memory_mb
from noria_core.nodes.inventory import has_engine, machine_of
from noria_core.nodes.resources import WHOLE, Ask, Place
from noria_plugins.scheduler.decision import Claim, Decision, Policy, Quota, Snapshot
from noria_plugins.scheduler.lifecycle import LiveJob
from noria_plugins.scheduler.runs import enter, give_notice

_EARLIER_TRY = "an earlier try at this work is still stopping"
_NO_ROOM_TO_GROW = "the job runs without it until there is room"


@dataclass(frozen=True)
class _Team:
    job: LiveJob
    shards: list[JobShard]
    claim: Claim


class Turn:
    """`jobs` are those of all clusters, since a node may serve several."""

    def __init__(self, cluster: str, nodes: Iterable[Node], jobs: Sequence[LiveJob], now: datetime) -> None:
        self._cluster, self._now = cluster, now
        self._nodes = {node.name: node for node in nodes if node.takes_jobs and cluster in node.serves}
        self._machines = {name: machine_of(node) for name, node in self._nodes.items()}
        self._capable: dict[str, frozenset[str] | None] = {}
        self._teams: dict[int, _Team] = {}
        self._others: list[tuple[Ask, Place]] = []
        running = {(job.row.workspace, job.row.key): job for job in jobs if job.row.state is JobState.RUNNING}
        for job in jobs:
            for shards in job.teams:
                self._add(job, shards, running.get((job.row.workspace, job.row.key), job) is not job)

    def decide(self, policy: Policy, quotas: Iterable[ClusterQuota], grace_s: float) -> list[Claim]:
        """Write the decision on the rows, and return the claims that more nodes would help."""
        claims = [team.claim for team in self._teams.values()]
        if not claims:
            return []
        snapshot = Snapshot(
            machines=list(self._machines.values()),
            waiting=[claim for claim in claims if not claim.places],
            running=[claim for claim in claims if claim.places],
            others=self._others,
            quotas={row.workspace: _quota(row) for row in quotas if row.cluster == self._cluster},
        )
        decision = policy.decide(snapshot, self._now.timestamp())
        self._apply(decision, grace_s)
        return [self._teams[one].claim for one in decision.short if self._teams[one].claim.patient]

    def _add(self, job: LiveJob, shards: list[JobShard], is_blocked: bool) -> None:
        lead = shards[0]
        grants = [grant for shard in shards if (grant := shard.holding)]
        here = [grant for grant in grants if grant.node in self._nodes]
        if here and len(here) == len(grants) and here[0].cluster == self._cluster:
            claim = self._claim(job, shards)
            claim.places = tuple(map(_place, grants))
            claim.stopping = any(grant.notice for grant in grants)
        elif lead.state is JobState.WAITING and job.row.cluster == self._cluster:
            if is_blocked:
                lead.reason = _EARLIER_TRY
                return
            if job.is_spare(lead) and job.row.shards[0].state is not JobState.RUNNING:
                lead.reason, lead.place = "it waits for shard 0", None
                return
            claim = self._claim(job, shards)
        else:
            self._others += [(job.request.needs.ask(), _place(grant)) for grant in here]
            return
        self._teams[lead.id] = _Team(job, shards, claim)

    def _claim(self, job: LiveJob, shards: list[JobShard]) -> Claim:
        lead, request, spare = shards[0], job.request, job.is_spare(shards[0])
        return Claim(
            id=lead.id,
            ask=request.needs.ask(),
            arrived=job.row.created_at.timestamp(),
            workspace=job.row.workspace,
            priority=job.row.priority.rank,
            fewest=request.at_once,
            most=len(shards),
            since=lead.since.timestamp(),
            waited_s=lead.waited_s,
            held_s=lead.held_s,
            time_limit_s=request.time_limit_s,
            checkpoints=any(shard.listens for shard in shards),
            spare=spare,
            patient=request.wait or spare or job.row.started_at is not None,
            only=self._allowed(request.engine, shards),
        )

    def _allowed(self, engine: str, shards: list[JobShard]) -> frozenset[str] | None:
        """A move is a wish: if it leaves no node, the job goes wherever it can."""
        if engine not in self._capable:
            names = frozenset(name for name, node in self._nodes.items() if has_engine(node, engine))
            self._capable[engine] = None if len(names) == len(self._nodes) else names
        capable = self._capable[engine]
        if not (moves := [shard.move for shard in shards if shard.move]):
            return capable
        every = frozenset(self._nodes) if capable is None else capable
        wished = (every & {move["to"] for move in moves} or every) - {move["from"] for move in moves}
        return wished or capable

    def _apply(self, decision: Decision, grace_s: float) -> None:
        for claim, places in decision.grants.items():
            self._grant(self._teams[claim], places)
        for claim, reason in decision.preempt.items():
            for shard in self._teams[claim].shards:
                give_notice(shard, reason, grace_s, self._now)
        for place, (claim, reason) in enumerate(decision.reasons.items(), 1):
            team = self._teams[claim]
            for shard in team.shards:
                if team.claim.patient or team.job.row.started_at:
                    shard.reason, shard.place = reason, place
                else:
                    enter(shard, JobState.FAILED, f"{INSUFFICIENT}: {reason}", self._now)

    def _grant(self, team: _Team, places: Sequence[Place]) -> None:
        job = team.job.row
        job.started_at = job.started_at or self._now
        for shard in team.shards:
            shard.reason, shard.place, shard.move = _NO_ROOM_TO_GROW, None, None
        for shard, place in zip(team.shards, places, strict=False):
            slot = self._slot(team.job.request.needs, place)
            enter(shard, JobState.RUNNING, "", self._now)
            shard.grant = Grant(
                workspace=job.workspace,
                job_id=job.id,
                number=shard.number,
                cluster=self._cluster,
                node=place.node,
                slot=slot.model_dump(),
                gpus=sum(gpu.fraction for gpu in slot.gpus),
                cpus=slot.cpus,
            )
        job.state = JobState.RUNNING

    def _slot(self, needs: Needs, place: Place) -> Slot:
        cards = {card.number: card for card in self._machines[place.node].cards}
        vendors: Mapping[int, str] = {g["number"]: g["vendor"] for g in self._nodes[place.node].offer["gpus"]}
        gpus = tuple(
            GpuShare(
                number=number,
                vendor=vendors[number],
                model=cards[number].model,
                fraction=milli / WHOLE,
                memory_mb=granted_memory_mb(cards[number], needs.ask(), milli),
            )
            for number, milli in place.shares
        )
        return Slot(
            node=place.node, cpus=needs.cpus, memory_mb=needs.memory_mb, disk_mb=needs.disk_mb, gpus=gpus
        )


def _place(grant: Grant) -> Place:
    shares: Collection[dict[str, float]] = grant.slot["gpus"]
    return Place(grant.node, tuple((int(gpu["number"]), round(gpu["fraction"] * WHOLE)) for gpu in shares))


def _quota(row: ClusterQuota) -> Quota:
    gpus, cpus = (None if most is None else round(most * WHOLE) for most in (row.most_gpus, row.most_cpus))
    return Quota(round(row.gpus * WHOLE), round(row.cpus * WHOLE), row.weight, gpus, cpus)

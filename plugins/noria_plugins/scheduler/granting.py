"""One cluster's turn: its rows become a snapshot, and the policy's decision becomes rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from noria_core.database.tables import ClusterQuota, Grant, Node
from noria_core.jobs.queue import INSUFFICIENT
from noria_core.jobs.records import GpuShare, JobState, Needs, Slot
from noria_core.nodes.fit import granted_memory_mb
from noria_core.nodes.inventory import machine_of
from noria_core.nodes.resources import WHOLE, Ask, Place
from noria_plugins.scheduler import neighbours
from noria_plugins.scheduler.claims import ENDING, ENDLESS, Team
from noria_plugins.scheduler.deciding.ledger import NOTHING, Amount, amount_of
from noria_plugins.scheduler.decision import Claim, Policy, Quota, Snapshot
from noria_plugins.scheduler.lifecycle import LiveJob
from noria_plugins.scheduler.runs import enter, give_notice

_NO_ROOM_TO_GROW = "the job runs without it until there is room"
# Every start moves the whole queue up. Further back than this, a place is written when it is 2% off.
_EXACT_PLACES, _PLACE_SLACK = 200, 0.02


class Turn:
    """`teams` are those of all clusters, since a node may serve several."""

    def __init__(self, cluster: str, nodes: Iterable[Node], teams: Iterable[Team], now: datetime) -> None:
        self._cluster, self._now = cluster, now
        self._nodes = {node.name: node for node in nodes if node.takes_jobs and cluster in node.serves}
        self._machines = {name: machine_of(node) for name, node in self._nodes.items()}
        self._teams: dict[int, Team] = {}
        self._others: list[Team] = []
        self._elsewhere: dict[str, Amount] = {}
        self.changed: set[LiveJob] = set()
        for team in teams:
            here = [place for place in team.claim.places if place.node in self._nodes]
            # Spare work gives way to any cluster's jobs.
            is_ours = team.cluster == cluster or (team.claim.spare and bool(here))
            if is_ours and len(here) == len(team.claim.places):
                self._teams[team.claim.id] = team
                continue
            if here or not team.claim.places:
                self._others.append(team)
            if team.cluster == cluster:
                workspace, amount = team.claim.workspace, amount_of(team.claim.ask, team.claim.places)
                self._elsewhere[workspace] = self._elsewhere.get(workspace, NOTHING).plus(amount)

    def decide(
        self, policy: Policy, quotas: Iterable[ClusterQuota], overdue: Sequence[Team], grace_s: float
    ) -> list[Team]:
        """Write the decision on the rows, and return the teams that more nodes would help.

        Nodes are kept for the `overdue` teams of other clusters, against those that have waited less.
        """
        claims = [team.claim for team in self._teams.values()]
        for theirs in overdue:
            if theirs.cluster != self._cluster:
                claims = self._kept_off(claims, theirs)
        claims = self._spread(self._deferring(claims))
        if not claims:
            return []
        claims = self._without_deadlock(claims)
        snapshot = Snapshot(
            machines=list(self._machines.values()),
            waiting=[claim for claim in claims if not claim.places],
            running=[claim for claim in claims if claim.places],
            others=self._held(self._others),
            quotas={
                row.workspace: _quota(row, self._elsewhere.get(row.workspace, NOTHING))
                for row in quotas
                if row.cluster == self._cluster
            },
        )
        decision = policy.decide(snapshot, self._now.timestamp())
        for claim, places in decision.grants.items():
            self._grant(self._teams[claim], places)
        for claim, reason in decision.preempt.items():
            self.changed.add(self._teams[claim].job)
            for shard in self._teams[claim].shards:
                give_notice(shard, reason, grace_s, self._now)
        for place, (claim, reason) in enumerate(decision.reasons.items(), 1):
            self._explain(self._teams[claim], reason, place)
        short = (self._teams[one] for one in decision.short)
        return [team for team in short if not any(shard.move and shard.move["to"] for shard in team.shards)]

    def _kept_off(self, claims: list[Claim], theirs: Team) -> list[Claim]:
        kept = {
            name for name, node in self._nodes.items() if theirs.cluster in node.serves and theirs.fits(node)
        }
        rest, waited_s = frozenset(self._nodes.keys() - kept), theirs.waited_s(self._now)
        return [
            replace(claim, only=rest if claim.only is None else rest & claim.only)
            if kept and not claim.places and self._teams[claim.id].waited_s(self._now) < waited_s
            else claim
            for claim in claims
        ]

    def _deferring(self, claims: list[Claim]) -> list[Claim]:
        """A claim that is left with no node sits this pass out."""
        deferences = {claim.id: self._teams[claim.id].deference for claim in claims if not claim.places}
        kept = {
            deference: neighbours.promised(self._nodes.values(), self._others, deference)
            for deference in set(deferences.values()) - {ENDING}
        }
        remaining = []
        for claim in claims:
            if not (off := kept.get(deferences.get(claim.id, ENDING))):
                remaining.append(claim)
            elif rest := frozenset(self._nodes if claim.only is None else claim.only) - off:
                remaining.append(replace(claim, only=rest))
        return remaining

    def _spread(self, claims: list[Claim]) -> list[Claim]:
        """Only at its first try, so that a wish for a node never keeps a claim waiting."""
        teams = self._teams
        new = [
            c for c in claims if not c.places and teams[c.id].job.request.spread and not teams[c.id].reason
        ]
        if not new:
            return claims
        held = self._held([*teams.values(), *self._others])
        chosen = dict(neighbours.spread(list(self._machines.values()), held, teams.values(), new))
        return [replace(c, only=frozenset([chosen[c.id]])) if c.id in chosen else c for c in claims]

    def _without_deadlock(self, claims: list[Claim]) -> list[Claim]:
        """Endless work counts as spare while a claim that ends could never start beside it.

        Once it has given way, it does not preempt work that ends, which would only send it away again.
        """
        ending = [claim for claim in claims if not self._teams[claim.id].deference]
        endless = [team for team in (*self._teams.values(), *self._others) if team.deference == ENDLESS]
        if not (ending and endless):
            return claims
        meek = {team.claim.id for team in endless if team.claim.held_s and not team.claim.places}
        waiting = (claim for claim in ending if not claim.places)
        if neighbours.shuts_out(self._held(endless), list(self._machines.values()), waiting):
            running = {team.claim.id: team for team in endless if self._held([team])}
            claims = [*claims, *(team.claim for team in self._others if team.claim.id in running)]
            self._others = [team for team in self._others if team.claim.id not in running]
            self._teams |= running
            meek.update(running)
        return [replace(claim, spare=True, grows=True) if claim.id in meek else claim for claim in claims]

    def _held(self, teams: Iterable[Team]) -> list[tuple[Ask, Place]]:
        return [(t.claim.ask, place) for t in teams for place in t.claim.places if place.node in self._nodes]

    def _explain(self, team: Team, reason: str, place: int) -> None:
        slack = 0 if place <= _EXACT_PLACES else place * _PLACE_SLACK
        if not (team.claim.patient or team.job.row.started_at):
            self.changed.add(team.job)
            for shard in team.shards:
                enter(shard, JobState.FAILED, f"{INSUFFICIENT}: {reason}", self._now)
        elif reason != team.reason or abs(place - team.place) > slack:
            team.reason, team.place = reason, place
            for shard in team.shards:
                shard.reason, shard.place = reason, place
            if team.job.row.state is JobState.WAITING and not team.job.is_helper(team.shards[0]):
                team.job.row.reason = reason

    def _grant(self, team: Team, places: Sequence[Place]) -> None:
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
        # The next cluster's turn sees these places as taken.
        team.claim.places = tuple(places)
        self.changed.add(team.job)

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


def _quota(row: ClusterQuota, elsewhere: Amount) -> Quota:
    """The limit counts what the workspace holds on nodes that take no jobs, which the policy does not see."""
    gpus, cpus = (
        None if most is None else max(0, round(most * WHOLE) - held)
        for most, held in ((row.most_gpus, elsewhere.gpu), (row.most_cpus, elsewhere.cpu))
    )
    return Quota(round(row.gpus * WHOLE), round(row.cpus * WHOLE), row.weight, gpus, cpus)

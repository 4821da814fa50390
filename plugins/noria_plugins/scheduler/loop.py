"""The live scheduler. A pass takes in what the nodes report, decides, commits, and only then tells the nodes.

So the database alone says what should run, and any scheduler can carry on from it.
"""

import logging
import time
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from threading import Event

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.database.base import now as clock
from noria_core.database.tables import Cluster, ClusterQuota, Grant, Job, Node
from noria_core.errors import Refusal
from noria_core.extensions import load_extension
from noria_core.jobs.records import LIVE, JobState
from noria_core.nodes.clusters import DEFAULT_POLICY, ClusterPurpose
from noria_core.nodes.head import enrol_head
from noria_core.nodes.inventory import scalings
from noria_core.settings import Settings
from noria_plugins.scheduler.decision import Policy
from noria_plugins.scheduler.dispatch import Dispatch
from noria_plugins.scheduler.granting import Turn
from noria_plugins.scheduler.hook import Hook
from noria_plugins.scheduler.lifecycle import LiveJob
from noria_plugins.scheduler.roster import Roster
from noria_plugins.scheduler.runs import follow
from noria_plugins.scheduler.scaling import Scaler
from noria_plugins.scheduler.seat import Seat

_PASS_INTERVAL_S = 0.25
# With no news, only ageing, quotas and timetables can change a decision.
_QUIET_DECISION_S = 2.0

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._seat, self._hook = settings, Seat(settings), Hook(settings)
        self._begin()
        enrol_head(settings)

    def run(self, stop: Event) -> None:
        """Decide until `stop` is set. Running jobs carry on, and the next scheduler adopts them."""
        pause = 0.0
        while not stop.wait(pause):
            began, used = time.monotonic(), time.thread_time()
            try:
                self.step()
            except Exception:
                log.exception("A scheduling pass failed; the next one starts afresh.")
                self._seen = None
            # A long queue must leave the portal time to answer.
            pause = max(_PASS_INTERVAL_S - (time.monotonic() - began), (time.thread_time() - used) / 2)
        self.close()

    def close(self) -> None:
        self._seat.leave()

    def step(self) -> bool:
        """Make one pass, unless another scheduler is in charge."""
        if not self._seat.take():
            self._is_outdated = True
            return False
        if self._is_outdated:
            self._begin()
        self._roster.listen()
        with self._seat.transaction() as session, session.no_autoflush:
            now, nodes = (
                clock(),
                {node.name: node for node in session.scalars(select(Node).order_by(Node.name))},
            )
            self._roster.note(nodes.values(), now)
            jobs = self._work(session, nodes, now)
            session.flush()
            newest = session.scalar(select(func.max(Grant.id))) or 0
        self._roster.forget_all_but(nodes)
        self._dispatch.send(jobs, nodes, newest, now)
        return True

    def _begin(self) -> None:
        self._roster = Roster(self._settings)
        self._dispatch = Dispatch(self._settings, self._roster)
        self._seen: object = None
        self._due, self._is_outdated = 0.0, False

    def _work(self, session: Session, nodes: dict[str, Node], now: datetime) -> list[LiveJob]:
        """Waiting jobs are loaded only when there is something to decide."""
        began, grace_s = time.monotonic(), self._settings.suspend_grace_s
        jobs = _load(session, [JobState.RUNNING])
        freed = [follow(shard, self._roster, nodes, now) for job in jobs for shard in job.row.shards]
        news = session.execute(
            select(func.count(), func.max(Job.id), func.sum(Job.revision)).where(Job.state.in_(LIVE))
        ).one()
        seen = (tuple(news), [(node.takes_jobs, node.serves, node.set_aside) for node in nodes.values()])
        if is_due := any(freed) or seen != self._seen or began >= self._due:
            jobs += _load(session, [JobState.WAITING, JobState.SUSPENDED])
        for job in jobs:
            job.settle(nodes, grace_s, now)
        if is_due:
            has_scaled = self._decide(session, nodes, [j for j in jobs if not j.row.state.ended], now)
            self._seen = None if has_scaled else seen
            self._due = time.monotonic() + max(_QUIET_DECISION_S, 10 * (time.monotonic() - began))
        return jobs

    def _decide(self, session: Session, named: dict[str, Node], jobs: list[LiveJob], now: datetime) -> bool:
        nodes, clusters = list(named.values()), list(session.scalars(select(Cluster).order_by(Cluster.code)))
        quotas, grace_s = list(session.scalars(select(ClusterQuota))), self._settings.suspend_grace_s
        # On a node that serves both, callers who wait for an answer come first.
        clusters.sort(key=lambda cluster: cluster.purpose is not ClusterPurpose.INFERENCE)
        short = {
            one.code: Turn(one.code, nodes, jobs, now).decide(_policy(one.policy), quotas, grace_s)
            for one in clusters
        }
        for job in jobs:
            if any(shard.state is JobState.FAILED for shard in job.row.shards):
                job.settle(named, grace_s, now)
            job.sum_up(now)
        busy = {grant.node for job in jobs for shard in job.row.shards if (grant := shard.holding)}
        has_scaled = Scaler(nodes, scalings(clusters), short, busy, now).scale()
        self._hook.follow(nodes, busy, now)
        return has_scaled


def _load(session: Session, states: Sequence[JobState]) -> list[LiveJob]:
    return [
        LiveJob(row) for row in session.scalars(select(Job).where(Job.state.in_(states)).order_by(Job.id))
    ]


@cache
def _policy(name: str) -> Policy:
    try:
        policy: Policy = load_extension("policies", name)()
    except Refusal as refusal:
        log.warning("%s Its clusters use %s.", refusal, DEFAULT_POLICY)
        policy = load_extension("policies", DEFAULT_POLICY)()
    return policy

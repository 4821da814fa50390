"""The live scheduler. A pass takes in what the nodes report, decides, commits, and only then tells the nodes.

So the database alone says what should run, and any scheduler can carry on from it.
"""

import logging
import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from threading import Event
from typing import TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from noria_core.database.base import now as clock
from noria_core.database.tables import Cluster, ClusterQuota, Grant, Node
from noria_core.nodes.clusters import ClusterPurpose
from noria_core.nodes.head import enrol_head
from noria_core.nodes.inventory import scalings
from noria_core.settings import Settings
from noria_plugins.scheduler.books import Books
from noria_plugins.scheduler.claims import Claims, Team
from noria_plugins.scheduler.dispatch import Dispatch
from noria_plugins.scheduler.granting import Turn
from noria_plugins.scheduler.guarding import guarded
from noria_plugins.scheduler.hook import Hook
from noria_plugins.scheduler.lifecycle import LiveJob
from noria_plugins.scheduler.roster import Roster
from noria_plugins.scheduler.runs import follow
from noria_plugins.scheduler.scaling import Scaler
from noria_plugins.scheduler.seat import Seat

_PASS_INTERVAL_S = 0.25
# With no news, only ageing, quotas and timetables can change a decision.
_QUIET_DECISION_S = 2.0
# After this, a job's wait counts against other clusters on the nodes that they share.
_OVERDUE_S = 6 * 3600
# Each note of a shard's progress is a write.
_NOTES_PER_S = 200

Row = TypeVar("Row")

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._seat, self._hook = settings, Seat(settings), Hook(settings)
        self._roster = Roster(settings)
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
            # A long queue must leave the portal time to answer.
            pause = max(_PASS_INTERVAL_S - (time.monotonic() - began), (time.thread_time() - used) / 2)
        self.close()

    def close(self) -> None:
        self._seat.leave()

    def step(self) -> bool:
        """Make one pass, unless another scheduler is in charge."""
        if not self._seat.is_taken:
            if not self._seat.take():
                return False
            self._begin()
        self._roster.listen()
        with self._seat.transaction() as session:
            now, nodes = (
                clock(),
                {node.name: node for node in _all(session, select(Node).order_by(Node.name))},
            )
            self._roster.note(nodes.values(), now)
            has_news = self._catch_up(session, nodes, now)
            if has_news or time.monotonic() >= self._due:
                self._decide(session, nodes, now)
            session.flush()
            newest = session.scalar(select(func.max(Grant.id))) or 0
        self._roster.forget_all_but(nodes)
        self._dispatch.send(self._books.jobs.values(), nodes, newest, now)
        return True

    def _begin(self) -> None:
        self._roster.reset()
        self._books, self._claims, self._dispatch = (
            Books(),
            Claims({}),
            Dispatch(self._settings, self._roster),
        )
        self._layout: object = None
        self._overdue: list[Team] = []
        self._due = 0.0

    def _catch_up(self, session: Session, nodes: dict[str, Node], now: datetime) -> bool:
        """Settle the jobs that something has happened to, and say whether there were any."""
        stirred = set(self._books.catch_up(session))
        running = [job for job in self._books.jobs.values() if job.held]
        every = timedelta(seconds=max(1, sum(len(job.held) for job in running) / _NOTES_PER_S))
        for job in running:
            news = [follow(shard, grant, self._roster, nodes, now, every) for shard, grant in job.held]
            if any(news) or job.is_overdue(now):
                stirred.add(job)
        layout = [
            (n.name, n.health, n.suspended, n.serves, n.set_aside, n.offer["engines"]) for n in nodes.values()
        ]
        if has_shifted := layout != self._layout:
            self._layout, self._claims = layout, Claims(nodes)
            stirred.update(running)
        self._settle(stirred, nodes, now)
        return has_shifted or bool(stirred)

    def _settle(self, jobs: Iterable[LiveJob], nodes: dict[str, Node], now: datetime) -> None:
        for job in jobs:
            job.settle(nodes, self._settings.suspend_grace_s, now)
            if job.row.state.ended:
                self._books.close(job)

    def _decide(self, session: Session, nodes: dict[str, Node], now: datetime) -> None:
        began, jobs = time.monotonic(), self._books.jobs.values()
        clusters, quotas = (
            _all(session, select(Cluster).order_by(Cluster.code)),
            _all(session, select(ClusterQuota)),
        )
        teams, short = self._claims.of(jobs), {}
        # On a node that serves both, callers who wait for an answer come first.
        for cluster in sorted(clusters, key=lambda one: one.purpose is not ClusterPurpose.INFERENCE):
            turn = Turn(cluster.code, nodes.values(), teams, now)
            short[cluster.code] = turn.decide(
                guarded(cluster.policy), quotas, self._overdue, self._settings.suspend_grace_s
            )
            self._settle(turn.changed, nodes, now)
        ageing = ([team for team in some if not team.deference] for some in short.values())
        longest = (max(some, key=lambda team: team.waited_s(now)) for some in ageing if some)
        self._overdue = [team for team in longest if team.waited_s(now) > _OVERDUE_S]
        busy = {place.node for team in teams for place in team.claim.places}
        Scaler(list(nodes.values()), scalings(clusters), short, busy, now).scale()
        self._hook.follow(nodes.values(), busy, now)
        self._due = time.monotonic() + max(_QUIET_DECISION_S, 10 * (time.monotonic() - began))


def _all(session: Session, query: Select[Row]) -> list[Row]:
    """As they are now, though the session has seen them before."""
    return list(session.scalars(query.execution_options(populate_existing=True)))

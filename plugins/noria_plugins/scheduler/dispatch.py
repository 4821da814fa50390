"""Telling nodes what the database says. A message that had no effect is sent again."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from noria_core.database.tables import Grant, Node
from noria_core.jobs.grants import grant_token
from noria_core.jobs.records import JobState, Slot, Teamwork
from noria_core.nodes.records import Gathering, Launch
from noria_core.settings import HOST, Settings
from noria_plugins.scheduler.lifecycle import LiveJob
from noria_plugins.scheduler.roster import Roster

_AGAIN_S = 5.0
# Below the ports that Linux hands out by itself.
_PORTS = range(20_000, 30_000)

log = logging.getLogger(__name__)


class Dispatch:
    def __init__(self, settings: Settings, roster: Roster) -> None:
        self._settings, self._roster = settings, roster
        self._sent: dict[tuple[int, datetime | None], float] = {}

    def send(self, jobs: Iterable[LiveJob], nodes: Mapping[str, Node], newest: int, now: datetime) -> None:
        held = [(job, grant) for job in jobs for _, grant in job.held]
        wanted = defaultdict(list)
        sent, self._sent, moment = self._sent, {}, time.monotonic()
        for job, grant in held:
            wanted[grant.node].append(grant.id)
            if not grant.notice and self._roster.report_on(grant):
                continue
            message = grant.id, grant.kill_at
            self._sent[message] = sent.get(message, -1e9)
            if moment - self._sent[message] > _AGAIN_S:
                self._sent[message] = moment
                try:
                    self._tell(job, grant, nodes, now)
                except OSError:
                    log.exception("Job %s cannot be reached on %s just now.", job.row.id, grant.node)
        self._roster.probe(nodes.values(), wanted, newest)

    def _tell(self, job: LiveJob, grant: Grant, nodes: Mapping[str, Node], now: datetime) -> None:
        with self._roster.reaching(grant.node) as link:
            if link and grant.notice and grant.kill_at:
                link.stop(grant.node, grant.id, grant.notice, max(0.0, (grant.kill_at - now).total_seconds()))
            elif link:
                link.start(grant.node, self._launch(job, grant, nodes))

    def _launch(self, job: LiveJob, grant: Grant, nodes: Mapping[str, Node]) -> Launch:
        request, count, gathering = job.request, job.request.shards, None
        if request.teamwork is Teamwork.TOGETHER:
            team = [s.grant for s in job.row.shards if s.state is JobState.RUNNING and s.grant]
            count, is_spread = len(team), len({one.node for one in team}) > 1
            lead, own = (nodes[one.node].address if is_spread else HOST for one in (team[0], grant))
            gathering = Gathering(address=lead, port=_PORTS[team[0].id % len(_PORTS)], own_address=own)
        return Launch(
            grant=grant.id,
            workspace=grant.workspace,
            job=job.row.id,
            number=grant.number,
            count=count,
            slot=Slot(**grant.slot),
            gathering=gathering,
            environment=request.environment,
            token=grant_token(self._settings, grant.id),
            **request.model_dump(include={"key", "command", "engine", "image", "variables", "datasets"}),
        )

"""Keeping in touch with the nodes: what they last said, and which have fallen silent."""

import logging
import math
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING

from noria_core.database.tables import Grant, Node
from noria_core.errors import NoriaError
from noria_core.nodes.clusters import HEAD, Health
from noria_core.nodes.records import NodeReport, Outcome, ShardReport
from noria_core.settings import Settings
from noria_plugins.nodes.link import Link
from noria_plugins.nodes.local import LocalLink

if TYPE_CHECKING:
    from noria_plugins.nodes.remote import CeleryLink

_BUSY_PROBE_S, _IDLE_PROBE_S, _SILENT_PROBE_S = 1.0, 5.0, 10.0
_RETRY_S = 5.0
# A node that breaks every shard is always the free one, and would get the whole queue.
_FAULTS_IN_A_ROW, _REST_S = 2, 120.0
_SEEN_EVERY = timedelta(seconds=10)
_NO_REDIS = "the setting redis_url is missing"
_SILENT = "it has fallen silent"

log = logging.getLogger(__name__)


class Roster:
    """Silence counts from the first probe that went unanswered. So a scheduler that was down or slow, or that
    could not reach Redis, blames no node for it.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._version = settings, version("noria")
        self._local: Link = LocalLink(settings, HEAD)
        self._remote: CeleryLink | None = None
        self._cut_off, self._retry_at = _NO_REDIS, 0.0
        self._reports: dict[str, NodeReport] = {}
        self._fresh: set[str] = set()
        self._probed: dict[str, float] = {}
        self._unanswered: dict[str, float] = {}
        self._faults: Counter[str] = Counter()
        self._resting: dict[str, tuple[float, str]] = {}

    def reset(self) -> None:
        """Another scheduler may have been in charge meanwhile."""
        self._probed.clear()
        self._unanswered.clear()

    def listen(self) -> None:
        reports = dict(self._local.reports())
        if self._settings.redis_url and time.monotonic() >= self._retry_at:
            with self.reaching(""):
                reports = {**self._remote_link().reports(), **reports}
                self._cut_off = ""
        # The first report that is read from another node may be days old.
        self._fresh = {HEAD} | {
            name
            for name, report in reports.items()
            if name in self._probed and report.beat != getattr(self._reports.get(name), "beat", None)
        }
        self._reports = reports
        for name in list(self._unanswered) if self._cut_off else self._fresh:
            self._unanswered.pop(name, None)

    def note(self, nodes: Iterable[Node], now: datetime) -> None:
        """Write on each node what it offers, and how it is."""
        for node in nodes:
            if node.name in self._fresh:
                self._heard(node, self._reports[node.name], now)
            elif node.health in (Health.HEALTHY, Health.UNHEALTHY) and self._cut_off:
                node.become(Health.UNHEALTHY, self._cut_off)
            elif node.health in (Health.HEALTHY, Health.UNHEALTHY) and self.is_lost(node.name):
                node.become(Health.UNHEALTHY, _SILENT)

    def forget_all_but(self, nodes: Collection[str]) -> None:
        """A deleted node's name may be given to another machine."""
        for name in (self._reports.keys() | self._probed.keys()) - {*nodes, HEAD}:
            self._probed.pop(name, None)
            self._unanswered.pop(name, None)
            with self.reaching(name) as link:
                if link and self._remote:
                    self._remote.forget(name)

    def is_lost(self, node: str) -> bool:
        now = time.monotonic()
        return now - self._unanswered.get(node, now) > self._settings.node_silence_s

    def count_end(self, grant: Grant) -> None:
        self._faults[grant.node] = self._faults[grant.node] + 1 if grant.outcome is Outcome.BROKEN else 0
        if self._faults[grant.node] >= _FAULTS_IN_A_ROW:
            self._resting[grant.node] = time.monotonic() + _REST_S, grant.reason

    def report_on(self, grant: Grant) -> ShardReport | None:
        report = self._reports.get(grant.node)
        return report.shards.get(grant.id) if report else None

    def probe(self, nodes: Iterable[Node], wanted: Mapping[str, Collection[int]], newest: int) -> None:
        now = time.monotonic()
        for node in nodes:
            if node.health is Health.OFF or now - self._probed.get(node.name, -1e9) < self._pause(
                node, wanted
            ):
                continue
            with self.reaching(node.name) as link:
                if link:
                    link.probe(node.name, wanted.get(node.name, ()), newest)
                    self._probed[node.name] = now
                    self._unanswered.setdefault(node.name, now)

    @contextmanager
    def reaching(self, node: str) -> Iterator[Link | None]:
        """The link to a node, or None while Redis cannot be reached. Messages are sent again later."""
        if node == HEAD:
            yield self._local
            return
        try:
            yield None if self._cut_off else self._remote
        except NoriaError as error:
            if self._cut_off != str(error):
                log.warning("%s", error)
            self._cut_off, self._retry_at = str(error), time.monotonic() + _RETRY_S

    def _remote_link(self) -> Link:
        if self._remote is None:
            from noria_plugins.nodes.remote import CeleryLink

            self._remote = CeleryLink(str(self._settings.redis_url))
        return self._remote

    def _pause(self, node: Node, wanted: Mapping[str, Collection[int]]) -> float:
        if node.name in wanted or node.health is Health.STARTING:
            return _BUSY_PROBE_S
        return _SILENT_PROBE_S if self.is_lost(node.name) else _IDLE_PROBE_S

    def _heard(self, node: Node, report: NodeReport, now: datetime) -> None:
        if (offer := report.offer.model_dump(mode="json")) != node.offer:
            node.offer = offer
        if node.seen_at is None or now - node.seen_at > _SEEN_EVERY:
            node.seen_at = now
        if node.health in (Health.OFF, Health.STOPPING):
            return
        until, fault = self._resting.get(node.name, (-math.inf, ""))
        if time.monotonic() < until:
            node.become(Health.UNHEALTHY, fault)
        elif report.version == self._version:
            node.become(Health.HEALTHY)
        else:
            node.become(
                Health.UNHEALTHY, f"it runs Noria {report.version}, and the head runs {self._version}"
            )

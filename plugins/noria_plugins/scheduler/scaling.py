"""Clusters grow and shrink: they lend nodes to each other, and have on-demand ones started and stopped."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from noria_core.database.tables import Node
from noria_core.nodes.clusters import Health, Scaling
from noria_core.nodes.inventory import may_borrow
from noria_plugins.scheduler.claims import Team

_COUNTED = (Health.HEALTHY, Health.STARTING)
_PAUSE_AFTER_TROUBLE = timedelta(minutes=1)


@dataclass(frozen=True)
class Scaler:
    """Changes `lent_to` and `health` on the rows. Jobs leave a node that no longer serves their cluster, and
    the hook follows the health.
    """

    nodes: Sequence[Node]
    rules: Mapping[str, Scaling]
    short: Mapping[str, Sequence[Team]]
    """By cluster, the teams that more nodes would help."""
    busy: Collection[str]
    now: datetime

    def scale(self) -> None:
        for cluster in self.rules:
            if not self._grow(cluster):
                self._shrink(cluster)

    def _grow(self, cluster: str) -> bool:
        """By one node. Under load, the next waits until that one is there, and has been given work."""
        rule, members = self.rules[cluster], self._members(cluster)
        is_below = len(members) < rule.floor(self.now)
        claims = self.short.get(cluster, ())
        if not is_below and (not claims or any(node.health is Health.STARTING for node in members)):
            return False
        may_add = is_below or (rule.by_load and (rule.most_nodes is None or len(members) < rule.most_nodes))
        inside = {node.name for node in members}
        spare = [node for node in self.nodes if not node.suspended and node.name not in inside]
        lent = [node for node in spare if self._can_recall(node, cluster, is_below)]
        borrowable = [node for node in spare if may_add and self._can_lend(node, cluster, is_below)]
        stopped = [node for node in spare if may_add and self._can_start(node, cluster)]
        for node in (*lent, *sorted(borrowable, key=lambda node: node.name in self.busy), *stopped):
            if is_below or self._helps(node, cluster):
                node.lent_to, node.changed_at = None if cluster in node.clusters else cluster, self.now
                if node.health is Health.OFF:
                    node.become(Health.STARTING)
                return True
        return False

    def _shrink(self, cluster: str) -> None:
        for node in self._members(cluster):
            if node.lent_to and not may_borrow(cluster, node, self.rules):
                node.lent_to = None
                return
            if not (node.lent_to or node.on_demand) or node.health is Health.STARTING:
                continue
            if all(self._lets_go(one, node) for one in node.serves) and self._is_surplus(node):
                if node.lent_to:
                    node.lent_to, node.changed_at = None, self.now
                else:
                    node.become(Health.STOPPING)
                return

    def _lets_go(self, cluster: str, node: Node) -> bool:
        rule = self.rules[cluster]
        if not rule.by_load or (
            rule.most_nodes is not None and len(self._members(cluster)) > rule.most_nodes
        ):
            return True
        is_idle = node.name not in self.busy and (self.now - node.changed_at).total_seconds() >= rule.idle_s
        return is_idle and not self._helps(node, cluster)

    def _members(self, cluster: str) -> list[Node]:
        return [n for n in self.nodes if cluster in n.serves and n.health in _COUNTED and not n.suspended]

    def _is_surplus(self, node: Node) -> bool:
        return all(len(self._members(one)) > self.rules[one].floor(self.now) for one in node.serves)

    def _helps(self, node: Node, cluster: str) -> bool:
        unlike = {(team.claim.ask, team.job.request.engine): team for team in self.short.get(cluster, ())}
        return any(team.fits(node) for team in unlike.values())

    def _can_recall(self, node: Node, cluster: str, is_below: bool) -> bool:
        is_theirs = bool(node.lent_to) and cluster in node.clusters and node.takes_jobs
        return is_theirs and (is_below or self._is_surplus(node))

    def _can_lend(self, node: Node, cluster: str, even_if_busy: bool) -> bool:
        """A timetable takes a node that is in use, and keeps it. Mere load takes only an idle one."""
        if node.lent_to or not node.takes_jobs or not may_borrow(cluster, node, self.rules):
            return False
        is_wanted = node.name in self.busy or any(self._helps(node, owner) for owner in node.clusters)
        return (even_if_busy or not is_wanted) and self._is_surplus(node)

    def _can_start(self, node: Node, cluster: str) -> bool:
        has_rested = not node.trouble or self.now - node.changed_at > _PAUSE_AFTER_TROUBLE
        is_theirs = cluster in node.clusters or may_borrow(cluster, node, self.rules)
        return node.health is Health.OFF and has_rested and is_theirs

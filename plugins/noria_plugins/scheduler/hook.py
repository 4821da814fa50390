"""Running the setting `scale_hook`, as `HOOK start NODE` and `HOOK stop NODE`, without waiting for it."""

import subprocess
from collections.abc import Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta

from noria_core.database.tables import Node
from noria_core.nodes.clusters import Health
from noria_core.settings import Settings

_HOOK_LIMIT_S = 600
_START_LIMIT = timedelta(minutes=15)
_STOP_RETRY = timedelta(minutes=1)
_NEVER_CAME = "it did not answer within 15 minutes of being started"


class Hook:
    """A restarted scheduler runs the hook again for a node that is starting or stopping."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pool = ThreadPoolExecutor(8)
        self._calls: dict[str, tuple[Health, Future[str]]] = {}

    def follow(self, nodes: Iterable[Node], busy: Collection[str], now: datetime) -> None:
        for node in nodes:
            purpose, call = self._calls.get(node.name, (None, None))
            if call and not call.done():
                continue
            if node.on_demand and node.name not in busy:
                self._give_up_on(node, now)
            if call and purpose is node.health:
                self._take_result(node, call.result(), now)
            elif node.health is Health.STARTING or (node.health is Health.STOPPING and node.name not in busy):
                verb = "start" if node.health is Health.STARTING else "stop"
                self._calls[node.name] = node.health, self._pool.submit(self._run, verb, node.name)
            else:
                self._calls.pop(node.name, None)

    def _give_up_on(self, node: Node, now: datetime) -> None:
        """A machine that is of no use must not go on costing money."""
        is_overdue = now - node.changed_at > _START_LIMIT
        if node.health in (Health.STARTING, Health.UNHEALTHY) and is_overdue:
            node.become(Health.STOPPING, node.trouble or _NEVER_CAME)
        elif node.health is Health.HEALTHY and node.suspended:
            node.become(Health.STOPPING)

    def _take_result(self, node: Node, trouble: str, now: datetime) -> None:
        if node.health is Health.STARTING:
            if trouble:
                node.become(Health.OFF, trouble)
        elif not trouble:
            node.become(Health.OFF, node.trouble if node.trouble == _NEVER_CAME else "")
        elif node.trouble != trouble:
            node.become(Health.STOPPING, trouble)
        elif now - node.changed_at > _STOP_RETRY:
            node.changed_at = now
            del self._calls[node.name]
        if node.health is Health.OFF:
            node.lent_to = None
            del self._calls[node.name]

    def _run(self, verb: str, node: str) -> str:
        """What went wrong, if anything. Output goes to a file: a pipe would wait for its children."""
        if not self._settings.scale_hook:
            return "the setting scale_hook is missing"
        self._settings.paths.logs.mkdir(exist_ok=True)
        with (self._settings.paths.logs / "scale-hook.log").open("ab") as log:
            try:
                status = subprocess.call(
                    [*self._settings.scale_hook, verb, node],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    timeout=_HOOK_LIMIT_S,
                )
            except OSError as error:
                return f"the hook cannot be run: {error.strerror}"
            except subprocess.TimeoutExpired:
                return f"the hook took more than {_HOOK_LIMIT_S} s to {verb} it"
        return f"the hook failed to {verb} it, with status {status}" if status else ""

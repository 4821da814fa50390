"""A remote node's Celery worker. Its jobs run under keepers, which outlive it."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Event, Thread
from typing import Any

from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from noria_core.errors import Conflict, NoriaError
from noria_core.locks import try_lock
from noria_core.nodes.records import Launch
from noria_core.settings import Settings
from noria_plugins.nodes import broker
from noria_plugins.nodes.leftovers import clear_leftovers
from noria_plugins.nodes.node import Node

_LOOK_EVERY_S = 0.1
_CLEAR_EVERY_S = 2.0

_log = logging.getLogger(__name__)


def serve(settings: Settings, name: str, redis_url: str, portal_url: str) -> None:
    """Work until SIGTERM or SIGINT. Call it in the main thread."""
    settings.paths.create()
    if not (held := try_lock(settings.paths.run / "worker.lock")):
        home = settings.paths.root
        raise Conflict(f"A worker already runs in {home}. Stop it, or set NORIA_HOME to another folder.")
    with held:
        _Worker(settings, name, redis_url, portal_url).serve()


class _PromptConsumer(Consumer):  # type: ignore[misc]
    """Celery's pauses grow to 32 s, so once Redis is back the scheduler would take the node for silent."""

    def ensure_connected(self, connection: Any) -> Any:
        warn_once = cache(_log.warning)
        connection.ensure_connection(
            lambda error, _: warn_once("Redis cannot be reached, and is tried every second: %s", str(error)),
            interval_start=1,
            interval_step=0,
            callback=maybe_shutdown,
        )
        return super().ensure_connected(connection)


class _Worker:
    def __init__(self, settings: Settings, name: str, redis_url: str, portal_url: str) -> None:
        self._home, self._name = settings.paths, name
        self._node = Node(settings, store=portal_url)
        self._redis = broker.connect(redis_url)
        self._app = broker.application(redis_url, patient=True)
        self._announced: set[int] | None = None
        self._ended = Event()

    def serve(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            broker.START: self._start,
            broker.STOP: self._node.stop,
            broker.PROBE: self._probe,
        }
        for task, handler in handlers.items():
            self._register(task, handler)
        for every_s, chore in ((_LOOK_EVERY_S, self._announce_endings), (_CLEAR_EVERY_S, self._clear)):
            Thread(target=self._repeat, args=[every_s, chore], daemon=True).start()
        # With one thread, messages are handled in order.
        worker = self._app.Worker(
            hostname=f"noria@{self._name}",
            queues=[broker.queue_of(self._name)],
            pool_cls="solo",
            consumer_cls=_PromptConsumer,
            concurrency=1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        )
        # Celery's exit code is the same for SIGINT as for a crash.
        broker.on_shutdown(self._ended.set)
        worker.start()
        was_asked = self._ended.is_set()
        self._ended.set()
        if not was_asked:
            raise NoriaError("The worker has failed. Its output says why.")

    def _register(self, task: str, handler: Callable[..., None]) -> None:
        def handle(*arguments: Any) -> None:
            handler(*arguments)

        self._app.task(handle, name=task, shared=False)

    def _start(self, launch: dict[str, Any]) -> None:
        self._node.start(Launch.model_validate(launch))

    def _probe(self) -> None:
        with suppress(*broker.FAILURES):
            if probe := self._redis.get(broker.probe_of(self._name)):
                wanted, newest = json.loads(probe)
                self._node.keep_only(set(wanted), newest)
                self._publish()

    def _announce_endings(self) -> None:
        if {grant for grant, shard in self._node.shards().items() if shard.outcome} != self._announced:
            with suppress(*broker.FAILURES):
                self._publish()

    def _publish(self) -> None:
        # Under the lock, so that an older report never replaces a newer one.
        with self._node.lock:
            report = self._node.report()
            self._redis.hset(broker.REPORTS, self._name, report.model_dump_json())
            self._announced = {grant for grant, shard in report.shards.items() if shard.outcome}

    def _clear(self) -> None:
        clear_leftovers(self._home, self._node.lock)

    def _repeat(self, every_s: float, chore: Callable[[], None]) -> None:
        while not self._ended.wait(every_s):
            try:
                chore()
            except Exception:
                _log.exception("The worker tries again shortly.")
                time.sleep(5)

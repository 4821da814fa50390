"""The link to other machines: short Celery messages out, and reports back through Redis."""

import json
import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from pydantic import ValidationError

from noria_core.errors import NoriaError
from noria_core.nodes.records import Launch, NodeReport
from noria_plugins.nodes import broker

_PROBE_LASTS_S = 15

_log = logging.getLogger(__name__)


class CeleryLink:
    def __init__(self, redis_url: str) -> None:
        self._app = broker.application(redis_url, patient=False)
        self._redis = broker.connect(redis_url)
        self._parsed: dict[bytes, NodeReport | None] = {}

    def start(self, node: str, launch: Launch) -> None:
        self._send(node, broker.START, launch.model_dump(mode="json"))

    def stop(self, node: str, grant: int, reason: str, grace_s: float) -> None:
        self._send(node, broker.STOP, grant, reason, grace_s)

    def probe(self, node: str, wanted: Collection[int], newest: int) -> None:
        with _reaching():
            calls = self._redis.pipeline()
            calls.set(broker.probe_of(node), json.dumps([sorted(wanted), newest]), ex=_PROBE_LASTS_S)
            _, last = calls.lindex(broker.queue_of(node), 0).execute()
        # One waiting probe will do, so the queue of a node that is away does not grow.
        if not last or json.loads(last)["headers"]["task"] != broker.PROBE:
            self._send(node, broker.PROBE)

    def reports(self) -> Mapping[str, NodeReport]:
        with _reaching():
            found: dict[bytes, bytes] = self._redis.hgetall(broker.REPORTS)
        known = self._parsed
        self._parsed = {text: known[text] if text in known else _parse(n, text) for n, text in found.items()}
        return {node.decode(): report for node, text in found.items() if (report := self._parsed[text])}

    def forget(self, node: str) -> None:
        """Drop a deleted node's report, and the messages that wait for it."""
        with _reaching():
            self._redis.delete(broker.queue_of(node), broker.probe_of(node))
            self._redis.hdel(broker.REPORTS, node)

    def _send(self, node: str, task: str, *arguments: object) -> None:
        with _reaching():
            # Celery logs a message's arguments, and a launch holds a token.
            self._app.send_task(
                task, arguments, queue=broker.queue_of(node), argsrepr="()", ignore_result=True
            )


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except broker.FAILURES as error:
        raise NoriaError(f"Redis cannot be reached: {error}") from error


def _parse(node: bytes, text: bytes) -> NodeReport | None:
    try:
        return NodeReport.model_validate_json(text)
    except ValidationError:
        _log.warning("The report of node %r cannot be read. It may run another release.", node)
        return None

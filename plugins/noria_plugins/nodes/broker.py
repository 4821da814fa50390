"""What the scheduler and the workers agree on in Redis. Installations differ by database number."""

import socket
import ssl
from collections.abc import Callable
from typing import Any

from noria_core.errors import Refusal

try:
    from celery import Celery, signals
    from kombu.exceptions import KombuError
    from redis import Redis, RedisError
except ImportError as error:
    raise Refusal(
        'Several nodes need the `cluster` extra: Celery and redis. In the clone: pip install ".[cluster]".'
    ) from error

START, STOP, PROBE = "noria.start", "noria.stop", "noria.probe"
REPORTS = "noria:reports"
FAILURES = (RedisError, KombuError, OSError)
_TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 2}
# A worker only listens, so without this it would not notice for hours that the network has cut it off.
_KEEPALIVE: dict[str, object] = {
    "socket_keepalive": True,
    "socket_keepalive_options": {socket.TCP_KEEPIDLE: 10, socket.TCP_KEEPINTVL: 5, socket.TCP_KEEPCNT: 3},
}


def queue_of(node: str) -> str:
    return f"noria:node:{node}"


def probe_of(node: str) -> str:
    """The key that holds the latest probe. Redis expires it, so the machines' clocks need not agree."""
    return f"noria:probe:{node}"


def connect(url: str) -> Any:
    return Redis.from_url(url, **_TIMEOUTS)


def on_shutdown(callback: Callable[[], None]) -> None:
    signals.worker_shutting_down.connect(lambda **_: callback(), weak=False)


def application(url: str, *, patient: bool) -> Any:
    """A worker waits for Redis for ever, and the scheduler not at all."""
    app = Celery("noria", set_as_current=False, fixups=[])
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        # Left alone, kombu takes any certificate. The address's own `ssl_` options replace this.
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        broker_transport_options=_KEEPALIVE | ({} if patient else _TIMEOUTS | {"max_retries": 0}),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        # No limit. kombu counts a message whose acknowledgement failed for ever, and would take no more.
        worker_prefetch_multiplier=0,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app

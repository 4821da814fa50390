"""Keeps connections busy, and shows every answer to a check. It is light, since it shares the cores."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import httptools
import orjson
import uvloop

from noria_core.settings import HOST

Check = Callable[[int, bytes], object]
"""Takes the request's place in the list, and the body of its answer."""


def post(path: str, body: bytes | object, key: str = "", content_type: str = "application/json") -> bytes:
    content = body if isinstance(body, bytes) else orjson.dumps(body)
    lines = [f"POST {path} HTTP/1.1", f"Host: {HOST}", f"Content-Type: {content_type}"]
    lines += [f"Authorization: Bearer {key}"] if key else []
    return "\r\n".join([*lines, f"Content-Length: {len(content)}", "", ""]).encode() + content


def post_file(path: str, image: bytes, key: str = "") -> bytes:
    start = b'--cut-here\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n'
    body = start + b"Content-Type: image/jpeg\r\n\r\n" + image + b"\r\n--cut-here--\r\n"
    return post(path, body, key, "multipart/form-data; boundary=cut-here")


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def call(
    port: int,
    requests: Sequence[bytes],
    connections: int = 1,
    going: Callable[[], bool] | None = None,
    check: Check | None = None,
) -> Counter[int]:
    """Each request once or, with `going`, round and round. Counts the statuses, and 0 for a broken call."""
    places = range(len(requests))
    turns = itertools.takewhile(lambda _: going(), itertools.cycle(places)) if going else iter(places)
    statuses: Counter[int] = Counter()

    async def one() -> None:
        loop = asyncio.get_running_loop()
        caller = _Caller(requests, turns, statuses, check, loop.create_future())
        await loop.create_connection(lambda: caller, HOST, port)
        await caller.ended

    async def together() -> None:
        await asyncio.gather(*(one() for _ in range(connections)))

    uvloop.run(together())
    return statuses


class _Caller(asyncio.Protocol):
    def __init__(
        self,
        requests: Sequence[bytes],
        turns: Iterator[int],
        statuses: Counter[int],
        check: Check | None,
        ended: asyncio.Future[None],
    ) -> None:
        self._requests, self._turns, self._statuses, self._check = requests, turns, statuses, check
        self._parser, self.ended = httptools.HttpResponseParser(self), ended

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._ask()

    def connection_lost(self, error: Exception | None) -> None:
        if self._place is not None:
            self._statuses[0] += 1
        self.ended.set_result(None)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, body: bytes) -> None:
        self._body += body

    def on_message_complete(self) -> None:
        status = self._parser.get_status_code()
        self._statuses[status] += 1
        if self._check and status == 200:
            self._check(self._place, self._body)
        self._ask()

    def _ask(self) -> None:
        self._place, self._body = next(self._turns, None), b""
        if self._place is None:
            self._transport.close()
        else:
            self._transport.write(self._requests[self._place])

"""Uvicorn's HTTP protocol, with a shortcut for small calls.

ASGI costs a task, an event and three dictionaries for each request, which is more than a table's prediction.
This leans on Uvicorn's internals, so its version is bounded.
"""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, ClassVar, NamedTuple

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from noria_core.gateway.snapshot import SUBSCRIPTION_HEADER, VERSION_HEADER
from noria_serving.dialects.protocol import PASSED_HEADERS
from noria_serving.exchange import JSON, passed_on
from noria_serving.gateway import Gateway
from noria_serving.joining import JOIN
from noria_serving.problems import HttpError
from noria_serving.targets import LONGEST_PATH, Target, target_of

SMALL_BYTES = 64 * 1024
MOST_HEADER_BYTES = 64 * 1024
HEADERS_S = 30
_MOST_HEADS, _LONGEST_HEAD = 2048, 1024
_SUBSCRIPTION, _JSON = SUBSCRIPTION_HEADER.encode(), JSON.encode()
_RARE = frozenset({b"expect", b"transfer-encoding", b"upgrade"})
_UNUSUAL = PASSED_HEADERS - {b"content-type"}
_NOT_HTTP = HttpError(HTTPStatus.BAD_REQUEST, "This is not a request in HTTP/1.1.")
_PLAIN = (
    f"HTTP/1.1 200 OK\r\ncontent-type: {JSON}\r\n{VERSION_HEADER}: %d\r\ncontent-length: %d\r\n\r\n%b"
).encode()


class _Turn:
    """Stands in for Uvicorn's request cycle, so that it queues pipelined requests and shuts down in order."""

    response_complete, response_started, keep_alive, disconnected = True, False, True, False
    message_event = asyncio.Event()


class _Head(NamedTuple):
    """All that a call needs from its request line and headers."""

    target: Target
    authorization: bytes
    subscription: bytes
    size: int
    passed_on: bytes


_heads: dict[bytes, _Head] = {}
"""A caller sends the same head again and again, and parsing it costs a fifth of the call."""


class Shortcut(HttpToolsProtocol):
    gateway: ClassVar[Gateway]

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._desk = self.gateway.desk
        self._turn: Any = _Turn()
        self._target: Target | None = None
        self._body = b""
        self._in_headers, self._header_bytes = True, 0
        self._begun, self._ended = 0, 0
        self._head: _Head | None = None
        self._aside = False
        """The request is not for Uvicorn: a lane joins, or another protocol is offered."""
        self._expect_more()
        self._answered = False
        self._look = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle)

    def connection_lost(self, exc: Exception | None) -> None:
        self._look.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self.timeout_keep_alive_task:
            self._unset_keepalive_if_required()
        if (before := self._begun) != self._ended or len(data) > _LONGEST_HEAD + SMALL_BYTES:
            return self._parse(data)
        text, _, body = data.partition(b"\r\n\r\n")
        if (head := _heads.get(text)) and len(body) == head.size and self._is_free():
            return self._call(head, body)
        self._parse(data)
        is_one_request = self._begun == self._ended == before + 1
        if is_one_request and self._head and body and self._body == body and len(text) <= _LONGEST_HEAD:
            if len(_heads) >= _MOST_HEADS:
                _heads.clear()
            _heads[text] = self._head
        return None

    def _parse(self, data: bytes) -> None:
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            return self._decline(data[offer.args[0] :])
        except httptools.HttpParserError:
            return self._hang_up(_NOT_HTTP)
        if self._in_headers:
            self._header_bytes += len(data)
            if self._header_bytes > MOST_HEADER_BYTES + len(data):
                self._hang_up(
                    HttpError(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "The headers are too long.")
                )
            else:
                self._expect_more()
        elif self._target or (
            # The rest of a body that was refused, or a blank line.
            self.cycle and self.cycle.response_complete and not (self.timeout_keep_alive_task or self._aside)
        ):
            self._expect_more()
        return None

    def on_message_begin(self) -> None:
        self.url, self.headers, self.expect_100_continue = b"", [], False
        self._in_headers, self._header_bytes, self._head = True, 0, None
        self._begun += 1

    def on_headers_complete(self) -> None:
        self._in_headers, self._named = False, dict(self.headers)
        if self._is_simple() and (target := target_of(self.url)):
            self._target, self._body = target, b""
        elif self.parser.should_upgrade():
            self._aside = True
        elif self.url.startswith(b"/lanes/") and (asked := JOIN.fullmatch(self.url.decode("latin-1"))):
            self._aside = True
            try:
                self.gateway.door.let_in(asked, self._named, self.transport)
                self.connections.discard(self)
                self._look.cancel()
            except HttpError as error:
                self._hang_up(error)
        else:
            started = self.url, self.headers, self.expect_100_continue
            super().on_message_begin()
            self.url, self.headers, self.expect_100_continue = started
            self.scope["headers"] = self.headers
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._target:
            self._body += body
        elif not self._aside:
            super().on_body(body)

    def on_message_complete(self) -> None:
        target, named, self._target = self._target, self._named, None
        self._ended += 1
        if target is None:
            return None if self._aside else super().on_message_complete()
        is_plain = named.get(b"content-type", _JSON) == _JSON and _UNUSUAL.isdisjoint(named)
        self._head = _Head(
            target,
            named.get(b"authorization", b""),
            named.get(_SUBSCRIPTION, b""),
            len(self._body),
            b"" if is_plain else passed_on(self.headers),
        )
        return self._call(self._head, self._body)

    def _call(self, head: _Head, body: bytes) -> None:
        self.cycle, self._turn.response_complete = self._turn, False
        try:
            call = self._desk.admit(head.target, head.authorization, head.subscription, head.size)
        except HttpError as error:
            return self._reply(error.status, *error.written(), 0)
        if self.timeout_keep_alive_task:
            self._unset_keepalive_if_required()
        call.body, call.headers, call.reply = body, head.passed_on, self._reply
        return self._desk.send(call)

    def timeout_keep_alive_handler(self) -> None:
        # Closing would wait for ever for a caller that does not read its answer.
        self.transport.abort()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unread = self.loop.call_later(self.timeout_keep_alive, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unread.cancel()

    def _decline(self, rest: bytes) -> None:
        """An offer of another protocol. The parser has skipped the body, so it reads the request again."""
        if b"upgrade" not in self._named:
            return self._hang_up(_NOT_HTTP)
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser, self._aside = httptools.HttpRequestParser(self), False
        return self._parse(b"%b %b HTTP/%b\r\n%b\r\n%b" % (method, self.url, version, b"".join(lines), rest))

    def _is_free(self) -> bool:
        return (self.cycle is None or self.cycle.response_complete) and not self.flow.write_paused

    def _is_simple(self) -> bool:
        parser = self.parser
        return (
            self._is_free()
            and parser.get_method() == b"POST"
            and parser.should_keep_alive()
            and parser.get_http_version() == "1.1"
            and len(self.url) <= LONGEST_PATH
            and _RARE.isdisjoint(self._named)
            and int(self._named.get(b"content-length", 0)) <= SMALL_BYTES
        )

    def _reply(self, status: int, body: bytes, headers: Mapping[str, str] | None, version: int) -> None:
        self._turn.response_complete = True
        if self.transport.is_closing():
            return
        if headers is None and self._turn.keep_alive:
            self.transport.write(_PLAIN % (version, len(body), body))
        else:
            self._write(
                status, body, {**(headers or {}), **({VERSION_HEADER: str(version)} if version else {})}
            )
        self._answered = True
        if self.pipeline or self.flow.read_paused:
            self.on_response_complete()

    def _close_if_idle(self) -> None:
        """One timer for the connection. Uvicorn sets one anew for each request, which is dear."""
        is_waiting = self.cycle is self._turn and self._turn.response_complete
        if is_waiting and not (self._answered or self.timeout_keep_alive_task):
            self.transport.abort()
        else:
            self._answered = False
            self._look = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle)

    def _write(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        closing = {} if self._turn.keep_alive else {"connection": "close"}
        headers = {"content-type": JSON, **headers, **closing, "content-length": str(len(body))}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.transport.write(STATUS_LINE[status] + lines.encode("latin-1") + b"\r\n" + body)
        if closing:
            self.transport.close()

    def _hang_up(self, error: HttpError) -> None:
        self._turn.keep_alive = False
        if not self.transport.is_closing():
            self._write(error.status, *error.written())

    def _expect_more(self) -> None:
        """Uvicorn would wait for ever for the rest of a request."""
        if self.cycle is None or self.cycle.response_complete:
            self._unset_keepalive_if_required()
            self.timeout_keep_alive_task = self.loop.call_later(HEADERS_S, self.timeout_keep_alive_handler)

"""Requests and replies on bare ASGI: a framework's objects would cost more than a prediction."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import orjson
from starlette.types import Receive, Scope, Send

MAX_BODY_BYTES = 16 * 1024 * 1024


class HttpError(Exception):
    """Ends a request with an RFC 9457 problem."""

    def __init__(self, status: HTTPStatus, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.headers = headers or {}

    @classmethod
    def unavailable(cls, detail: str) -> "HttpError":
        return cls(HTTPStatus.SERVICE_UNAVAILABLE, detail, {"retry-after": "1"})

    @classmethod
    def unauthorised(cls, detail: str) -> "HttpError":
        return cls(HTTPStatus.UNAUTHORIZED, detail, {"www-authenticate": "Bearer"})


@dataclass(frozen=True, slots=True)
class Request:
    scope: Scope
    receive: Receive

    def header(self, name: bytes) -> bytes:
        return next((value for key, value in self.scope["headers"] if key == name), b"")

    def bearer(self) -> str:
        scheme, _, token = self.header(b"authorization").decode("latin-1").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise HttpError.unauthorised('Send your key in the header "Authorization: Bearer KEY".')
        return token.strip()

    def declared_size(self) -> int | None:
        """The body's size, or None for one that is sent in chunks."""
        declared = self.header(b"content-length")
        if not declared:
            return None
        _check_size(int(declared))
        return int(declared)

    async def body(self) -> bytearray:
        body = bytearray()
        while True:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise HttpError(HTTPStatus.BAD_REQUEST, "The connection closed before the body ended.")
            body += message.get("body", b"")
            _check_size(len(body))
            if not message.get("more_body"):
                return body


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HttpError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB. Send the rows in several requests.",
        )


async def send_json(send: Send, body: bytes) -> None:
    await _send(send, 200, body, [(b"content-type", b"application/json")])


async def send_problem(send: Send, error: HttpError) -> None:
    status = error.status
    problem: dict[str, Any] = {
        "type": "about:blank",
        "title": status.phrase,
        "status": status.value,
        "detail": str(error),
    }
    headers = {"content-type": "application/problem+json"} | error.headers
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await _send(send, status.value, orjson.dumps(problem), encoded)


async def _send(send: Send, status: int, body: bytes, headers: list[tuple[bytes, bytes]]) -> None:
    headers.append((b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})

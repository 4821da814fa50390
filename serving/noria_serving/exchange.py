"""Requests and replies on bare ASGI: a framework's objects would cost more than a prediction."""

from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

import orjson
from starlette.responses import Response
from starlette.types import Receive, Scope

from noria_serving.dialects.protocol import PASSED_HEADERS
from noria_serving.problems import HttpError

JSON = "application/json"


@dataclass(frozen=True, slots=True)
class Request:
    scope: Scope
    receive: Receive

    @property
    def authorization(self) -> bytes:
        return self.header(b"authorization")

    def header(self, name: bytes) -> bytes:
        return next((value for key, value in reversed(self.scope["headers"]) if key == name), b"")

    async def chunks(self) -> AsyncIterator[bytes]:
        while True:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise HttpError(HTTPStatus.BAD_REQUEST, "The connection closed before the body ended.")
            yield message.get("body", b"")
            if not message.get("more_body"):
                return


def passed_on(headers: Iterable[tuple[bytes, bytes]], more: Mapping[str, str] | None = None) -> bytes:
    """What a lane is told of the headers. Nothing, for plain JSON."""
    passed = {name.decode(): value.decode("latin-1") for name, value in headers if name in PASSED_HEADERS}
    passed |= more or {}
    return orjson.dumps(passed) if passed and passed != {"content-type": JSON} else b""


def reply(body: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(body, status, {"content-type": JSON, **(headers or {})})


def problem(error: HttpError) -> Response:
    body, headers = error.written()
    return reply(body, error.status, headers)

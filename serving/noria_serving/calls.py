"""One request for predictions, from its admission to its answer."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from time import perf_counter
from typing import TYPE_CHECKING, Any

import orjson

from noria_serving.problems import HttpError

if TYPE_CHECKING:
    from noria_serving.allowances import Allowance
    from noria_serving.models import ServedModel
    from noria_serving.versions import Version

Reply = Callable[[int, bytes, Mapping[str, str] | None, int], None]
"""Takes the status, the body, the headers if it is more than plain JSON, and the version's number."""
Finish = Callable[["Call", int, int, bytes, bytes], None]
"""Takes the call, then the status, microseconds, details and body of its answer, or of its entry."""


class Call:
    __slots__ = (
        "allowance",
        "body",
        "code",
        "finish",
        "gist",
        "headers",
        "keep",
        "model",
        "named",
        "reply",
        "sends",
        "size",
        "started",
        "version",
    )

    reply: Reply
    keep: Finish
    """For a call that is logged."""
    gist: list[Any]
    """For a shadow's call: what the caller was told."""

    def __init__(
        self,
        model: "ServedModel",
        version: "Version",
        named: bool,
        allowance: "Allowance",
        code: int,
        size: int,
        finish: Finish,
    ) -> None:
        self.model, self.version, self.named, self.allowance = model, version, named, allowance
        self.code, self.size, self.finish = code, size, finish
        self.headers = self.body = b""
        self.sends, self.started = 0, perf_counter()

    def refuse(self, error: HttpError) -> None:
        body, headers = error.written()
        self.finish(self, error.status, 0, orjson.dumps({"headers": headers}), body)

    def time_out(self, seconds: int) -> None:
        self.refuse(HttpError(HTTPStatus.GATEWAY_TIMEOUT, f"The model gave no answer in {seconds} s."))

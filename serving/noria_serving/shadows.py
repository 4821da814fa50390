"""A version that gets a copy of the calls, so that its answers can be compared with the real ones."""

from collections.abc import Callable

import orjson

from noria_components.agreement import agree
from noria_core.gateway.status import ShadowStatus
from noria_serving.calls import Call
from noria_serving.frames import LOGGED
from noria_serving.versions import Version

MOST_CALLS = 64
MOST_BYTES = 16 << 20


class Shadow:
    def __init__(self, version: Version) -> None:
        self.version = version
        self._ended = self._rows = self._agreed = self._errors = self._skipped = 0
        self._calls = self._bytes = 0

    def follow(self, real: Call, gist: list[object], send: Callable[[Call], None]) -> None:
        """Only once the caller has been answered."""
        if self._calls >= MOST_CALLS or self._bytes > MOST_BYTES:
            self._skipped += 1
            return
        code = real.code & ~LOGGED
        call = Call(real.model, self.version, True, real.allowance, code, len(real.body), self._compare)
        call.headers, call.body, call.gist = real.headers, real.body, gist
        self._calls += 1
        self._bytes += call.size
        send(call)

    def status(self) -> ShadowStatus:
        return ShadowStatus(
            version=self.version.number,
            calls=self._ended,
            rows=self._rows,
            agreed=self._agreed,
            errors=self._errors,
            skipped=self._skipped,
        )

    def _compare(self, call: Call, status: int, micros: int, details: bytes, body: bytes) -> None:
        self._calls -= 1
        self._ended += 1
        self._bytes -= call.size
        call.model.load.micros += micros
        if status == 200:
            self._rows += len(call.gist)
            self._agreed += sum(map(agree, call.gist, orjson.loads(details)["gist"]))
        else:
            self._errors += 1

"""A version that gets a copy of the calls, so that its answers can be compared with the real ones."""

import math
from collections.abc import Callable
from typing import Any

import orjson

from noria_core.gateway.status import ShadowStatus
from noria_serving.calls import Call
from noria_serving.frames import LOGGED
from noria_serving.versions import Version

MOST_CALLS = 64
MOST_BYTES = 16 << 20
_SAME_BOX = 0.5
# Only the best are paired, because the gateway's loop waits meanwhile.
_MOST_BOXES = 50

Box = dict[str, Any]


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
            self._agreed += sum(map(_agree, call.gist, orjson.loads(details)["gist"]))
        else:
            self._errors += 1


def _agree(real: object, shadowed: object) -> bool:
    if isinstance(real, float) and isinstance(shadowed, float):
        return math.isclose(real, shadowed, rel_tol=0.01)
    if isinstance(real, list) and isinstance(shadowed, list):
        return len(real) == len(shadowed) and _pair_off(real, shadowed)
    return real == shadowed


def _pair_off(real: list[Box], shadowed: list[Box]) -> bool:
    """Each box takes the free one of its label that it overlaps most."""
    free = list(shadowed)
    for box in real[:_MOST_BOXES]:
        overlaps = [_overlap(box["xyxy"], one["xyxy"]) if one["label"] == box["label"] else 0 for one in free]
        if (best := max(overlaps)) < _SAME_BOX:
            return False
        del free[overlaps.index(best)]
    return True


def _overlap(one: list[float], other: list[float]) -> float:
    """Intersection over union."""
    if one[2] < other[0] or other[2] < one[0] or one[3] < other[1] or other[3] < one[1]:
        return 0
    common = [*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])]
    first, second, both = ((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other, common))
    return both / union if (union := first + second - both) else 1

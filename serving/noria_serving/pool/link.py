"""The connection to one lane: its copies of versions, and the calls that it has yet to answer."""

import asyncio
import time
from collections.abc import Callable
from typing import cast

from noria_serving import frames
from noria_serving.calls import Call
from noria_serving.frames import ANSWER, CALL, ENTRY, frame
from noria_serving.lane.marks import Marks
from noria_serving.lane.orders import Order, Outcome, Room
from noria_serving.versions import Version


class Copy:
    """A version in a lane."""

    def __init__(self, version: Version, link: "Link", memory_mb: float) -> None:
        self.version, self.link, self.memory_mb = version, link, memory_mb
        self.loaded = self.on_gpu = False
        self.fallback: str | None = None
        """Why it is not on the provider that it prefers."""
        self.heat, self.since = 0.0, time.monotonic()
        """Its calls, with older ones counting less."""
        self.outcome: asyncio.Future[Outcome | None] = asyncio.get_running_loop().create_future()
        """None if the lane was taken away before it had loaded."""


class Link(asyncio.Protocol):
    def __init__(
        self,
        name: str,
        room: Room,
        on_lost: Callable[["Link"], None],
        *,
        scene_id: int | None = None,
        marks: Marks | None = None,
    ) -> None:
        self.name, self.room, self.scene_id, self.marks = name, room, scene_id, marks
        self.copies: dict[int, Copy] = {}
        self.pending: dict[int, Call] = {}
        self.leaving = False
        self.silence = 0
        """For how many of the watchdog's rounds it has owed a word."""
        self.oldest, self.oldest_rounds = 0, 0
        """The number of the call that it has had longest, and for how many rounds that has been so."""
        self.end_process: Callable[[], None] = lambda: None
        self._on_lost, self._loop = on_lost, asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._reader, self._count = frames.Reader(), 0
        self._unsent: list[bytes] = []
        self._lost = False

    def call(self, call: Call) -> None:
        self._count += 1
        self.pending[self._count] = call
        self._send(frame(CALL, call.code, call.version.id, self._count, call.headers, call.body))

    def load(self, version: Version, order: Order, memory_mb: float) -> Copy:
        self.copies[version.id] = copy = Copy(version, self, memory_mb)
        version.copies.append(copy)
        self._send(frame(frames.LOAD, 0, version.id, details=order.model_dump_json().encode()))
        return copy

    def unload(self, copy: Copy) -> None:
        """The calls that it already has are still answered."""
        self._forget(copy)
        self._send(frame(frames.UNLOAD, 0, copy.version.id))

    def ping(self) -> None:
        self._send(frame(frames.PING))

    def retire(self) -> None:
        """It gets no more calls. The watchdog closes it once it has answered those that it has."""
        self.leaving = True
        for copy in list(self.copies.values()):
            self._forget(copy)

    def close(self) -> None:
        if not self._lost:
            self._lost = True
            if self._transport:
                self._transport.abort()
            self.end_process()
            self._on_lost(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self._lost:
            self._transport.abort()
        self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        self.close()

    def data_received(self, data: bytes) -> None:
        self.silence = 0
        for kind, code, subject, number, details, body in self._reader.feed(data):
            if kind == ANSWER:
                if call := self.pending.pop(number, None):
                    call.finish(call, code, subject, details, body)
            elif kind == ENTRY:
                if call := self.pending.get(number):
                    call.keep(call, code, subject, details, body)
            elif kind == frames.LOADED:
                self._loaded(subject, Outcome.model_validate_json(details))
            elif kind == frames.LEAVING:
                self.retire()

    def _loaded(self, version_id: int, outcome: Outcome) -> None:
        copy = self.copies.get(version_id)
        if copy is None:
            self._send(frame(frames.UNLOAD, 0, version_id))
        elif not copy.outcome.done():
            copy.loaded, copy.on_gpu = outcome.failure is None, outcome.on_gpu
            copy.fallback = outcome.fallback
            copy.version.has_shelf |= outcome.has_shelf
            copy.version.form = outcome.form or copy.version.form
            copy.outcome.set_result(outcome)
            copy.version.rank_copies()
            if not copy.loaded:
                self._forget(copy)

    def _forget(self, copy: Copy) -> None:
        del self.copies[copy.version.id]
        copy.version.copies.remove(copy)
        copy.version.rank_copies()
        if not copy.outcome.done():
            copy.outcome.set_result(None)

    def _send(self, data: bytes) -> None:
        # All that one turn of the loop brings goes in one write, and wakes the lane once.
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(data)

    def _flush(self) -> None:
        if self._transport:
            unsent, self._unsent = self._unsent, []
            if not self._transport.is_closing():
                self._transport.write(b"".join(unsent))

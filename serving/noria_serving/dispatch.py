"""Takes each call to a lane that has its version, loading the version first if it is cold."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from noria_core.settings import Settings
from noria_serving.calls import Call
from noria_serving.pool.lanes import Lanes
from noria_serving.pool.link import Copy
from noria_serving.problems import HttpError
from noria_serving.rollout import settle
from noria_serving.versions import Version


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self.lanes = Lanes(settings, self.send)
        self._waiting: dict[Version, list[Call]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def send(self, call: Call) -> None:
        copies = call.version.answering
        if copies:
            copy = copies[0] if len(copies) == 1 else min(copies, key=_backlog)
            copy.heat += 1
            copy.link.call(call)
        elif call.version in self._waiting:
            self._waiting[call.version].append(call)
        else:
            self._waiting[call.version] = [call]
            self.begin(self._warm(call.version))

    def begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        """Returns once each call that waited for a lane or a load has been refused."""
        self.lanes.close()
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def _warm(self, version: Version) -> None:
        loaded = await self.lanes.load(version)
        model = self._waiting[version][0].model
        if not loaded and version in model.active():
            await settle(model, self.lanes)
        for call in self._waiting.pop(version):
            if not loaded and not self._found_another(call):
                call.refuse(model.not_loaded(version.number))
            else:
                self.send(call)

    def _found_another(self, call: Call) -> bool:
        if call.named:
            return False
        try:
            call.version = call.model.choose()
        except HttpError:
            return False
        return call.version.verified


def _backlog(copy: Copy) -> tuple[int, float]:
    return len(copy.link.pending), copy.heat

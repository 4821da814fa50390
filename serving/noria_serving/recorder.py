"""Holds logged calls in memory, and writes them in a thread. What cannot be kept is counted."""

import asyncio
import errno
import logging
import shutil
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from time import time

import orjson

from noria_core.gateway.log.records import Entry
from noria_core.gateway.log.store import DROPPED, FAULTY, REFUSED, Log
from noria_core.home import Home
from noria_serving.calls import Call
from noria_serving.models import ServedModel

INTERVAL_S = 1
MOST_BYTES = 64 << 20
SPARE_BYTES = 256 << 20
"""The log leaves this much of the disk to the rest of Noria."""
_ENTRY_BYTES = 256
_IDLE_S = 60

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _Backlog:
    entries: list[Entry] = field(default_factory=list)
    incidents: Counter[tuple[str, str]] = field(default_factory=Counter)


class Recorder:
    def __init__(self, home: Home, most_bytes: int = MOST_BYTES, spare_bytes: int = SPARE_BYTES) -> None:
        self._home, self._room, self._spare_bytes = home, most_bytes, spare_bytes
        self._backlogs: defaultdict[ServedModel, _Backlog] = defaultdict(_Backlog)
        self._most_bytes, self._writing = most_bytes, asyncio.Lock()
        self._open: dict[int, tuple[Log, float]] = {}

    def keep(self, call: Call, status: int, rows: int, line: bytes, rest: bytes) -> None:
        """Takes a lane's entry, which comes just before its answer."""
        backlog, size = self._backlogs[call.model], len(line) + len(rest) + _ENTRY_BYTES
        if status != 200:
            backlog.incidents.update([(REFUSED, ""), *((FAULTY, name) for name in orjson.loads(line))])
        elif size > self._room or not line:
            self._drop(call.model, 1)
        elif rows:
            self._room -= size
            backlog.entries.append(
                (rest[:32], time(), call.allowance.subscription, rows, call.version.form, line, rest[32:])
            )

    async def write(self) -> None:
        """Returns once each call that was answered before is on disk, or counted as dropped."""
        async with self._writing:
            if not (self._backlogs or self._open):
                return
            backlogs, self._backlogs = self._backlogs, defaultdict(_Backlog)
            taken = self._most_bytes - self._room
            try:
                failed = await asyncio.to_thread(self._write, backlogs)
            finally:
                self._room += taken
            for model in failed:
                self._backlogs[model].incidents += backlogs[model].incidents
                self._drop(model, len(backlogs[model].entries))

    async def close(self) -> None:
        await self.write()
        async with self._writing:
            self._close_unused(time())

    def _drop(self, model: ServedModel, calls: int) -> None:
        model.unlogged += calls
        self._backlogs[model].incidents[DROPPED, ""] += calls

    def _write(self, backlogs: dict[ServedModel, _Backlog]) -> list[ServedModel]:
        failed = []
        for model, backlog in backlogs.items():
            try:
                self._append(model, backlog)
            except (OSError, sqlite3.Error) as error:
                failed.append(model)
                if backlog.entries:
                    logger.error("%d calls of %s are not logged: %s", len(backlog.entries), model.name, error)
        self._close_unused(time() - _IDLE_S)
        return failed

    def _append(self, model: ServedModel, backlog: _Backlog) -> None:
        log = (
            self._open[model.scene_id][0] if model.scene_id in self._open else Log(self._home, model.scene_id)
        )
        self._open[model.scene_id] = log, time()
        log.prune(model.route.logging)
        if backlog.entries and shutil.disk_usage(self._home.root).free < self._spare_bytes:
            raise OSError(errno.ENOSPC, f"Less than {self._spare_bytes >> 20} MiB of the disk is free")
        log.append(backlog.entries, [(time(), *what, calls) for what, calls in backlog.incidents.items()])

    def _close_unused(self, before: float) -> None:
        for scene_id, (log, used_at) in list(self._open.items()):
            if used_at <= before:
                del self._open[scene_id]
                log.close()

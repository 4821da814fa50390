"""An installation for one benchmark, and what a piece of work costs all its processes together."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.stack import proportional_memory, timed
from noria.services import ports, processes
from noria_core.context import Context
from noria_core.secrets import ADMIN_USER
from noria_core.settings import load_settings

_LOOK_S = 0.2
_WORTH_WEIGHING = 100e6


@contextmanager
def scratch_home(home: Path | None) -> Iterator[tuple[Context, Path]]:
    """The home's administrator, and a folder for files. The services are stopped at the end."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NORIA_HOME"] = str(home.resolve() if home else Path(scratch, "home"))
        os.environ.setdefault("NORIA_PORT", str(ports.find_free()))
        try:
            yield Context(load_settings(), ADMIN_USER), Path(scratch)
        finally:
            timed("down")


@dataclass
class Cost:
    seconds: float = 0.0
    peak_mb: float = 0.0
    """Proportional set size, so that shared pages count once."""
    cpu: dict[psutil.Process, float] = field(default_factory=dict)

    @property
    def cpu_s(self) -> float:
        return sum(self.cpu.values())


@contextmanager
def metered(context: Context) -> Iterator[Cost]:
    """Of the services, their jobs and this process. A process's last fifth of a second may be missed."""
    cost, ended = Cost(), Event()
    meter = _Meter(context, cost)
    (watching := Thread(target=meter.watch, args=[ended])).start()
    began = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - began
        ended.set()
        watching.join()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


class _Meter:
    def __init__(self, context: Context, cost: Cost) -> None:
        self._home, self._cost = context.settings.paths, cost
        self._before: dict[psutil.Process, float] = {}
        self._highest = 0
        self._seen = set(psutil.pids())
        self._processes = {one.pid: one for one in (psutil.Process(), *processes.of_home(self._home))}
        self._look()
        self._before = dict(cost.cpu)

    def watch(self, ended: Event) -> None:
        while not ended.wait(_LOOK_S):
            self._look()
        self._look()

    def _search(self) -> None:
        """Only new processes are looked at, so that the meter costs little."""
        before, self._seen = self._seen, set(psutil.pids())
        self._processes = {pid: one for pid, one in self._processes.items() if pid in self._seen}
        for pid in sorted(self._seen - before):
            with suppress(psutil.Error):
                new = psutil.Process(pid)
                if new.ppid() in self._processes or new.environ().get(processes.HOME_MARK) == str(
                    self._home.root
                ):
                    self._processes[pid] = new

    def _look(self) -> None:
        self._search()
        resident = 0
        for process in self._processes.values():
            with suppress(psutil.Error):
                self._cost.cpu[process] = cpu_seconds(process) - self._before.get(process, 0)
                resident += process.memory_info().rss
        # The proportional size is slow to read, so it is read only when the resident one is at a new high.
        if resident > self._highest + _WORTH_WEIGHING:
            self._highest, now = resident, sum(map(proportional_memory, self._processes.values())) / 1e6
            self._cost.peak_mb = max(self._cost.peak_mb, now)

"""Runs checks in other processes, because a bad driver or library crashes or hangs whoever calls it."""

import os
import re
import signal
from collections.abc import Callable
from concurrent.futures import as_completed
from functools import partial
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from noria_components.checkup.findings import Check, Finding, cause_of
from noria_core.collector import collect_rarely

_T = TypeVar("_T")
# Otherwise loky takes the import of torch for a leak, and restarts the process.
_UNBOUNDED = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


class Fault(Exception):
    """The work raised an error, or crashed its process."""


class Hang(Fault):
    pass


class Examiner:
    """Its processes serve one check after another, and are replaced after a fault."""

    def __init__(self, patience_s: float = 120) -> None:
        self._patience_s = patience_s
        self._workers: list[ProcessPoolExecutor] = []

    def examine(self, check: Check, work: Callable[[Check], Finding], mend: str) -> Finding:
        try:
            return self.ask(partial(work, check))
        except Fault as fault:
            return check.failed(str(fault), mend)

    def ask(self, work: Callable[[], _T]) -> _T:
        return self.ask_together([work])[0]

    def ask_together(self, works: list[Callable[[], _T]]) -> list[_T]:
        """Each in a process of its own. The first fault ends them all."""
        while len(self._workers) < len(works):
            self._workers.append(ProcessPoolExecutor(1, initializer=_settle, env=_UNBOUNDED))
        try:
            futures = [worker.submit(work) for worker, work in zip(self._workers, works, strict=False)]
            for future in as_completed(futures, self._patience_s):
                future.result()
        except Exception as error:
            self.close()
            raise self._fault(error) from error
        return [future.result() for future in futures]

    def close(self) -> None:
        while self._workers:
            # A process that is stuck in a driver may not end even when killed.
            self._workers.pop().shutdown(wait=False, kill_workers=True)

    def _fault(self, error: Exception) -> Fault:
        if isinstance(error, TimeoutError):
            return Hang(f"it gave no answer within {self._patience_s:g} s")
        if isinstance(error, BrokenProcessPool):
            ending = re.search(r"\{(\w+\(-?\d+\))\}", str(error))
            return Fault("it crashed its process" + (f" with {ending[1]}" if ending else ""))
        return Fault(cause_of(error))


def _settle() -> None:
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a library prints must not end up in the report.
    os.dup2(2, 1)

"""A consumer who calls the models of the finished flows all through the drill."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from threading import Event, Thread

from benchmarks.faults.flow import Flow
from benchmarks.faults.installation import Installation
from benchmarks.faults.results import Breach, Results
from noria_core.settings import Service

_PAUSE_S = 0.25


class Caller:
    def __init__(self, where: Installation, flows: list[Flow], results: Results) -> None:
        self._where, self._flows, self._results = where, flows, results
        self._killed_at, self._answered_at = -math.inf, -math.inf

    @contextmanager
    def calling(self) -> Iterator[None]:
        Thread(target=self._call, args=(stop := Event(),), daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    @contextmanager
    def gateway_dying(self) -> Iterator[None]:
        """Calls may fail from now on, until one that began after the block is answered."""
        self._killed_at = math.inf
        yield
        self._killed_at = time.monotonic() + _PAUSE_S

    def _call(self, stop: Event) -> None:
        with self._where.http(Service.GATEWAY) as gateway:
            for turn in count():
                if stop.wait(_PAUSE_S):
                    return
                if not self._flows:
                    continue
                flow, began = self._flows[turn % len(self._flows)], time.monotonic()
                if flow.is_answered(gateway):
                    self._answered_at = began
                    self._results.answers.append(flow.name)
                elif self._answered_at >= self._killed_at and not stop.is_set():
                    self._results.breach(Breach.UNANSWERED, flow.name)

"""The budget's clock. It counts running time, also that of earlier runs from the same checkpoint."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noria_core.files import write_atomically


class Clock:
    def __init__(self, budget_s: float, started: float, checkpoint: Path) -> None:
        self.budget_s = budget_s
        self._file = checkpoint / "seconds.txt"
        self._zero = started - (float(self._file.read_bytes()) if self._file.exists() else 0.0)

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._zero

    def deadline(self, reserve_s: float) -> float:
        """The reading of `time.monotonic` at which `reserve_s` of the budget will be left."""
        return self._zero + self.budget_s - reserve_s

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """For what is done once on a machine, such as a download."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._zero += time.monotonic() - began

    def save(self) -> None:
        write_atomically(self._file, repr(self.elapsed_s))

"""What the job's worker is busy with, for the process that watches it. Standard library only."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from noria_core.files import write_atomically


@dataclass(frozen=True)
class Attempt:
    name: str
    stop_at: float = math.inf  # By `time.monotonic`, which the processes of a machine share.


class Attempts:
    """An attempt that was merely interrupted has no fate, and so is made again."""

    def __init__(self, folder: Path) -> None:
        self._current, self._fates = folder / "attempt.json", folder / "fates.json"

    def current(self) -> Attempt | None:
        try:
            return Attempt(**json.loads(self._current.read_bytes()))
        except FileNotFoundError:
            return None

    def forget(self) -> None:
        self._current.unlink(missing_ok=True)

    def blame(self, attempt: Attempt, fate: str) -> None:
        write_atomically(self._fates, json.dumps(self._read_fates() | {attempt.name: fate}))

    @contextmanager
    def making(self, name: str, seconds: float = math.inf) -> Iterator[None]:
        """Raises `Fatal` if it has ended an earlier worker."""
        if fate := self._read_fates().get(name):
            raise Fatal(fate)
        write_atomically(self._current, json.dumps(asdict(Attempt(name, time.monotonic() + seconds))))
        try:
            yield
        finally:
            self.forget()

    def _read_fates(self) -> dict[str, str]:
        return json.loads(self._fates.read_bytes()) if self._fates.exists() else {}


class Fatal(Exception):
    """Its text says how the attempt ended the worker."""

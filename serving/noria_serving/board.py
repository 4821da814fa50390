"""The counts that several gateways share: one file of records, each read and written under its lock.

It is not mapped into memory, because a full disk would then end the process.
"""

import fcntl
import os
from array import array
from collections.abc import Iterator
from contextlib import suppress

from noria_core.home import Home
from noria_core.locks import lock, try_lock


class Board:
    """A record is `cells` numbers, of which the first is its key. It lasts while any gateway runs."""

    def __init__(self, home: Home, cells: int) -> None:
        self._size, self._places = 8 * cells, dict[int, int]()
        file, presence = home.run / "allowances", home.run / "gateways.lock"
        with lock(home.run / "allowances.lock"):
            self._file = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
            if alone := try_lock(presence):
                os.ftruncate(self._file, 0)
                alone.close()
            self._presence = lock(presence, fcntl.LOCK_SH)

    def close(self) -> None:
        os.close(self._file)
        self._presence.close()

    def take(self, record: "array[int]") -> None:
        """Fill `record` from the board, if it is there. No other gateway gets a turn until `put_back`."""
        fcntl.flock(self._file, fcntl.LOCK_EX)
        if record[0] not in self._places:
            self._learn_places()
        if record[0] in self._places:
            os.preadv(self._file, [record], self._places[record[0]])

    def put_back(self, record: "array[int]") -> None:
        try:
            # With no room for a new record, each gateway counts alone until there is.
            with suppress(OSError):
                os.pwrite(self._file, record, self._places.get(record[0], self._known_bytes))
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def records(self) -> list["array[int]"]:
        fcntl.flock(self._file, fcntl.LOCK_SH)
        try:
            return list(self._read(0))
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    @property
    def _known_bytes(self) -> int:
        return len(self._places) * self._size

    def _learn_places(self) -> None:
        for record in self._read(self._known_bytes):
            self._places[record[0]] = self._known_bytes

    def _read(self, start: int) -> Iterator["array[int]"]:
        """Whole records alone: a write that ran out of room is overwritten by the next."""
        data = os.pread(self._file, os.fstat(self._file).st_size - start, start)
        return (
            array("q", data[at : at + self._size]) for at in range(0, len(data) - self._size + 1, self._size)
        )

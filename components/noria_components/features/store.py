"""A feature set's store: one SQLite file with its whole history, which is replaced and never changed."""

import json
import sqlite3
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

_AS_OF = "SELECT cells FROM events WHERE key = ? AND at <= ? AND at >= ? ORDER BY at DESC LIMIT 1"


def write_store(file: Path, events: Iterable[tuple[str, int, Sequence[object]]]) -> None:
    """Each event is a key, a time in microseconds and the features. No two have the same key and time."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".draft.") as scratch:
        draft = Path(scratch, file.name)
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute(
                "CREATE TABLE events (key TEXT, at INTEGER, cells TEXT, PRIMARY KEY (key, at)) WITHOUT ROWID"
            )
            database.executemany(
                "INSERT INTO events VALUES (?, ?, ?)",
                ((key, at, json.dumps(cells)) for key, at, cells in events),
            )
        draft.replace(file)


class Store:
    """Safe to share between threads."""

    def __init__(self, file: Path) -> None:
        self._file, self._lock = file.absolute(), threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._stamp = (0, 0)

    def as_of(self, asked: Sequence[tuple[str | None, int]], max_age_us: int) -> list[list[Any] | None]:
        """For each key and time, all from one version of the file. Raises FileNotFoundError."""
        with self._lock:
            database, found = self._current(), []
        for key, at in asked:
            # Row by row, so that a large call does not hold up the lane's loop.
            with self._lock:
                event = database.execute(_AS_OF, (key, at, at - max_age_us)).fetchone()
            found.append(event and json.loads(event[0]))
        return found

    def _current(self) -> sqlite3.Connection:
        status = self._file.stat()
        stamp = (status.st_ino, status.st_mtime_ns)
        if self._database is None or stamp != self._stamp:
            address = f"{self._file.as_uri()}?mode=ro&immutable=1"
            # The one before closes when the last call that reads it lets go.
            self._database, self._stamp = sqlite3.connect(address, uri=True, check_same_thread=False), stamp
        return self._database

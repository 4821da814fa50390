"""Writing and pruning a model's log.

Calls are stored in compressed blocks: a row of SQLite for each would cost a fifth of a table's prediction.
"""

import itertools
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from struct import Struct

import orjson
from filelock import FileLock

from noria_core.gateway.log.records import Entry, Logging
from noria_core.home import Home

BLOCK_CALLS = 256
HEAD = Struct("<32sdQII")
"""Of each call in a block: id, time, subscription, number of rows, the id of its form."""
STAMP = 10
"""A logged call's id begins with the time, in this many digits. Few stamps lead to a block's many calls."""

Incident = tuple[float, str, str, int]
"""Time, what happened, the column at fault or nothing, and to how many calls."""
DROPPED, REFUSED, FAULTY = "dropped", "refused", "faulty"

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE totals (rows INTEGER, bytes INTEGER);
INSERT INTO totals VALUES (0, 0);
CREATE TABLE forms (id INTEGER PRIMARY KEY, form TEXT UNIQUE);
CREATE TABLE blocks (last INTEGER PRIMARY KEY, first INTEGER, at REAL, bytes INTEGER, heads BLOB, lines BLOB);
CREATE INDEX blocks_at ON blocks (at);
CREATE TABLE stamps (stamp BLOB, block INTEGER, PRIMARY KEY (stamp, block)) WITHOUT ROWID;
CREATE INDEX stamps_block ON stamps (block);
CREATE TABLE truths (cursor INTEGER PRIMARY KEY, truth BLOB, at REAL, sender TEXT);
CREATE TABLE incidents (at REAL, what TEXT, name TEXT, calls INTEGER);
CREATE INDEX incidents_at ON incidents (at);
PRAGMA user_version = 1;
COMMIT;
"""


def logs_folder(home: Home) -> Path:
    """Holds a folder for each scene, named by its id."""
    return home.service("gateway") / "predictions"


class Log:
    """For one thread at a time."""

    def __init__(self, home: Home, scene_id: int) -> None:
        self.folder = logs_folder(home) / str(scene_id)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(self.folder / "log.db", 30, isolation_level=None, check_same_thread=False)
        with FileLock(self.folder / "lock"):
            if not self.db.execute("PRAGMA user_version").fetchone()[0]:
                self.db.executescript(_SCHEMA)
        self.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;")

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def files_of(self, block: int) -> Path:
        return self.folder / "files" / str(block)

    def append(self, entries: Sequence[Entry], incidents: Iterable[Incident] = ()) -> None:
        """All or nothing."""
        with self.writing():
            forms = {form: self._id_of(form) for form in {entry[4] for entry in entries}}
            for at in range(0, len(entries), BLOCK_CALLS):
                self._add_block(entries[at : at + BLOCK_CALLS], forms)
            self.db.executemany("INSERT INTO incidents VALUES (?, ?, ?, ?)", incidents)

    def prune(self, logging: Logging) -> None:
        self.drop(time.time() - logging.days * 86_400, logging.megabytes << 20)

    def drop(self, before: float, most_bytes: int) -> None:
        """The oldest blocks, until the others are new and small enough."""
        with self.writing():
            (size,), gone = self.db.execute("SELECT bytes FROM totals").fetchone(), 0
            with closing(self.db.execute("SELECT last, at, bytes FROM blocks ORDER BY last")) as blocks:
                for last, at, own in blocks:
                    if at >= before and size <= most_bytes:
                        break
                    size, gone = size - own, last
                    shutil.rmtree(self.files_of(last), ignore_errors=True)
            self.db.execute("DELETE FROM incidents WHERE at < ?", (before,))
            if gone:
                self.db.execute("DELETE FROM blocks WHERE last <= ?", (gone,))
                self.db.execute("DELETE FROM stamps WHERE block <= ?", (gone,))
                self.db.execute("DELETE FROM truths WHERE cursor <= ?", (gone,))
                self.db.execute("UPDATE totals SET bytes = ?", (size,))

    def _id_of(self, form: str) -> int:
        self.db.execute("INSERT OR IGNORE INTO forms (form) VALUES (?)", (form,))
        return int(self.db.execute("SELECT id FROM forms WHERE form = ?", (form,)).fetchone()[0])

    def _add_block(self, entries: Sequence[Entry], forms: dict[str, int]) -> None:
        ids, times, subscriptions, rows, own_forms, lines, files = zip(*entries, strict=True)
        heads = b"".join(map(HEAD.pack, ids, times, subscriptions, rows, map(forms.get, own_forms)))
        packed = zlib.compress(b"\n".join(lines), 1)
        (before,) = self.db.execute("SELECT rows FROM totals").fetchone()
        last, size = before + sum(rows), len(heads) + len(packed) + sum(map(len, files))
        self.db.execute("UPDATE totals SET rows = ?, bytes = bytes + ?", (last, size))
        block = last, before + 1, max(times), size, heads, packed
        self.db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", block)
        stamps = {request_id[:STAMP] for request_id in ids}
        self.db.executemany("INSERT INTO stamps VALUES (?, ?)", zip(stamps, itertools.repeat(last)))
        for entry in itertools.compress(entries, files):
            _write_files(self.files_of(last), entry)


def opened(home: Home, scene_id: int) -> closing[Log]:
    return closing(Log(home, scene_id))


def file_name(request_id: str, row: int, suffix: str) -> str:
    return f"{request_id}-{row}.{suffix}"


def _write_files(folder: Path, entry: Entry) -> None:
    request_id, *_, line, files = entry
    folder.mkdir(parents=True, exist_ok=True)
    at = 0
    for row, [[suffix, size]] in enumerate(orjson.loads(line)[0]):
        (folder / file_name(request_id.decode(), row, suffix)).write_bytes(files[at : (at := at + size)])

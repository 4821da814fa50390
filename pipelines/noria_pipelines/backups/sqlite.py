"""Copies of SQLite files that are in use. A plain copy would miss the log, or catch half a transaction."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.stores import Database

NAME = "sqlite"
_WAIT_S = 120


@contextmanager
def paused(database: Database) -> Iterator[None]:
    with _opened(database.file) as connection:
        with _named(database.file):
            connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def pinned(database: Database) -> Iterator[Callable[[Path], None]]:
    with _opened(database.file) as connection:
        with _named(database.file):
            connection.execute("BEGIN")
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield partial(_save, database.file, connection)


def load(database: Database, copy: Path) -> None:
    database.file.parent.mkdir(parents=True, exist_ok=True)
    database.file.touch(0o600)
    save(copy, database.file)


def save(file: Path, copy: Path) -> None:
    with _opened(file) as connection:
        _save(file, connection, copy)


def _save(file: Path, connection: sqlite3.Connection, copy: Path) -> None:
    """The copy is checked, or copies of a damaged file would push the good ones out."""
    with _named(file), closing(sqlite3.connect(copy, _WAIT_S)) as saved:
        connection.backup(saved)
        (verdict,) = saved.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise NoriaError(f"{file} is damaged: {' '.join(verdict.split())}.")


def _opened(file: Path) -> closing[sqlite3.Connection]:
    with _named(file):
        return closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", _WAIT_S, isolation_level=None, uri=True))


@contextmanager
def _named(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise NoriaError(f"{file} cannot be copied: {error}.") from error

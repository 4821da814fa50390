"""Telling a full disk or a lost database from a fault in Noria, under whatever library's error it comes."""

import errno
import os
from collections.abc import Iterator

from noria_core.errors import NoriaError

_NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT)))
# The second is a reader's, when SQLite cannot make its index of the write-ahead log.
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_POSTGRESQL_FULL = "53100"
_POSTGRESQL_GONE = ("08", "57P")


class Outage(NoriaError):
    """The same request works once the disk has room, or the database is back."""


def outage_in(error: BaseException) -> Outage | None:
    if any(map(_is_full_disk, _causes(error))):
        return Outage("The disk is full. Make room, for instance with `noria gc`, and try again.")
    if any(map(_is_lost_database, _causes(error))):
        return Outage("Noria's database cannot be reached. Try again when PostgreSQL answers.")
    return None


def reason_of(error: BaseException) -> str:
    """Why some work failed, for the person who asked for it."""
    named = error if isinstance(error, NoriaError) else outage_in(error)
    return str(named or f"{type(error).__name__}: {error}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_full_disk(error: BaseException) -> bool:
    if isinstance(error, OSError):
        # `shutil.copytree` keeps only the words of the errors that it met.
        return any(words in str(error) for words in _NO_ROOM)
    is_sqlite = getattr(error, "sqlite_errorname", None) in _SQLITE_FULL
    return is_sqlite or getattr(error, "sqlstate", None) == _POSTGRESQL_FULL


def _is_lost_database(error: BaseException) -> bool:
    """psycopg is an extra, and slow to import. An error that no server sent has no state."""
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    state = getattr(error, "sqlstate", None)
    return "psycopg.OperationalError" in kinds and (not state or state.startswith(_POSTGRESQL_GONE))

"""The right to decide, which one scheduler holds at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.database.connection import engine_for
from noria_core.settings import Settings

_ADVISORY_LOCK = int.from_bytes(b"noria")


class Seat:
    """A file lock with SQLite. With PostgreSQL it is a lock of the very connection that writes each pass,
    so a scheduler that has lost it cannot commit.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._held = ExitStack()
        self._session: Session | None = None

    @property
    def is_taken(self) -> bool:
        return self._session is not None

    def take(self) -> bool:
        if not self.is_taken:
            with ExitStack() as held, suppress(Timeout):
                connection = held.enter_context(engine_for(self._settings).connect())
                if connection.dialect.name == "sqlite":
                    lock = self._settings.paths.run / "scheduler.lock"
                    held.enter_context(FileLock(lock, blocking=False, thread_local=False))
                else:
                    with connection.begin():
                        if not connection.scalar(select(func.pg_try_advisory_lock(_ADVISORY_LOCK))):
                            return False
                    # Back in the pool, the connection would keep the lock.
                    held.callback(connection.invalidate)
                self._session = held.enter_context(
                    Session(connection, expire_on_commit=False, autoflush=False)
                )
                self._held = held.pop_all()
        return self.is_taken

    def leave(self) -> None:
        self._session = None
        self._held.close()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Always in one session, so rows stay in it from pass to pass. A failure gives up the seat:
        the rows are void, and SQLAlchemy would connect again without the lock.
        """
        assert self._session
        try:
            with self._session.begin():
                yield self._session
        except BaseException:
            self.leave()
            raise

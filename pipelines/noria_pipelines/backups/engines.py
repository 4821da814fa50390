"""What a backup and an upgrade need of a database, whether it is in SQLite or in PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from noria_core.stores import Database
from noria_pipelines.backups import postgresql, sqlite


class Engine(Protocol):
    NAME: str

    def paused(self, database: Database) -> AbstractContextManager[None]:
        """Writers wait for as long as the block lasts. Readers go on."""

    def pinned(self, database: Database) -> AbstractContextManager[Callable[[Path], None]]:
        """Gives a function that saves the database as it was when the block began. Nobody waits."""

    def load(self, database: Database, copy: Path) -> None:
        """Replace all that it holds with a saved copy."""


def engine_of(database: Database) -> Engine:
    if database.url:
        return postgresql
    return sqlite


def copy_in(folder: Path, database: Database) -> Path:
    return folder / f"{database.service}.{engine_of(database).NAME}"


def exists(database: Database) -> bool:
    return bool(database.url) or database.file.exists()

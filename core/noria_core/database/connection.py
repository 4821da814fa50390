"""Connections to SQLite or PostgreSQL."""

import os
from functools import cache
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from noria_core.errors import Refusal
from noria_core.settings import Settings

_LOCK_WAIT_S = 60


def engine_for(settings: Settings, *, writing: bool = True) -> Engine:
    default = URL.create("sqlite", database=str(settings.paths.database_file))
    # The process id is in the key because Airflow forks, and a connection must not cross a fork.
    return _engine(settings.database_url or default, writing, os.getpid())


@cache
def _engine(address: str | URL, writing: bool, pid: int) -> Engine:
    """The pool has no bound, because a use case that holds a connection may call another."""
    try:
        url = make_url(address)
        if url.get_backend_name() != "sqlite":
            return create_engine(url, pool_pre_ping=True, max_overflow=-1)
    except ArgumentError as error:
        raise Refusal(
            "The setting database_url is not a URL such as postgresql://user@host/noria."
        ) from error
    except ModuleNotFoundError as error:
        raise Refusal(
            f'database_url needs {error.name}. Install Noria with its "postgresql" extra.'
        ) from error
    engine = create_engine(
        url, max_overflow=-1, connect_args={"timeout": _LOCK_WAIT_S, "isolation_level": None}
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, record: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # SQLite's own knows only ASCII, so a search for "é" would miss "É".
        connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A deferred transaction that starts to write fails at once if another wrote first; this one waits.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine

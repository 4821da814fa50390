"""Copies of PostgreSQL's databases, through its own pg_dump and pg_restore."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from noria_core.database.creation import connect
from noria_core.errors import NoriaError, Refusal
from noria_core.stores import Database

NAME = "postgresql"
_WAIT_S = 120
_TABLES = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname = 'public'"
# What an administrator has added, such as for monitoring, is no part of Noria. Its account could not load it.
_ONLY_OURS = """
    SELECT '--extension=' || quote_ident(extname) FROM pg_extension
    JOIN pg_available_extension_versions ON (name, version) = (extname, extversion) WHERE trusted
    UNION ALL
    SELECT '--exclude-schema=' || quote_ident(nspname) FROM pg_namespace WHERE nspname <> 'public'
"""
_DROPS = """
    SELECT format('DROP %s IF EXISTS %s CASCADE', type, identity)
    FROM pg_depend, pg_identify_object(classid, objid, 0)
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
    AND classid IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_proc'::regclass)
    AND (classid, objid) NOT IN (
        SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND objsubid = 0
    )
"""


@contextmanager
def paused(database: Database) -> Iterator[None]:
    with _connected(database) as connection:
        tables = ", ".join(sorted(name for (name,) in connection.execute(_TABLES)))
        deadline = time.monotonic() + _WAIT_S
        while tables and not _try_to_lock(connection, tables):
            if time.monotonic() > deadline:
                raise NoriaError(f"A transaction has been writing to {database.name} for over {_WAIT_S} s.")
            time.sleep(0.5)
        yield
        # The locks would have ended with a connection that was cut.
        connection.execute("SELECT")


@contextmanager
def pinned(database: Database) -> Iterator[Callable[[Path], None]]:
    with _connected(database) as connection:
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        ((snapshot,),) = connection.execute("SELECT pg_export_snapshot()")
        options = ["--format=custom", "--compress=1", f"--snapshot={snapshot}"]
        options += [option for (option,) in connection.execute(_ONLY_OURS)]
        yield lambda copy: _run("pg_dump", database, *options, f"--file={copy}")


def load(database: Database, copy: Path) -> None:
    _program("pg_restore")
    empty(database)
    # The account may be another, and may not own the comments on Label Studio's extensions.
    options = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"]
    _run("pg_restore", database, *options, str(copy))


def is_empty(database: Database) -> bool:
    with _connected(database) as connection:
        return connection.execute(_TABLES).fetchone() is None


def empty(database: Database) -> None:
    """But for extensions. `pg_restore --clean` would leave whatever a migration has added since the copy."""
    with _connected(database) as connection, connection.transaction():
        for (statement,) in connection.execute(_DROPS).fetchall():
            connection.execute(statement)


def _try_to_lock(connection: Any, tables: str) -> bool:
    """It gives up before PostgreSQL looks for a deadlock, which could end the other transaction instead."""
    from psycopg.errors import DeadlockDetected, QueryCanceled

    with suppress(QueryCanceled, DeadlockDetected):
        connection.execute("BEGIN; SET LOCAL statement_timeout = '500ms'")
        connection.execute(f"LOCK TABLE {tables} IN SHARE MODE")
        return True
    connection.execute("ROLLBACK")
    return False


@contextmanager
def _connected(database: Database) -> Iterator[Any]:
    with closing(connect(database, autocommit=True)) as connection:
        try:
            connection.execute("SET idle_in_transaction_session_timeout = 0")
            yield connection
        except connection.Error as error:
            raise NoriaError(f"The database {database.name} failed: {error}") from error


def _run(program: str, database: Database, *options: str) -> None:
    url, password = database.for_a_command()
    command = [_program(program), "--no-password", f"--dbname={url}", *options]
    done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True)
    if done.returncode:
        raise NoriaError(f"{program} failed on {database.name}: {done.stderr.strip()[-1000:]}")


def _program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise Refusal(f"{name} is not on the PATH. Install PostgreSQL's client, of the server's release.")
    return found

"""A move marks the databases that it fills. So it may empty them after a kill, and nobody else uses them."""

from contextlib import closing

from noria_core.database.creation import connect, create_missing
from noria_core.errors import Conflict
from noria_core.gateway.snapshot import key_digest
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups import postgresql


def claim(settings: Settings) -> None:
    """All of them are empty afterwards, but for the mark."""
    create_missing(settings)
    if _claimant(settings) == _own_mark(settings):
        give_up(settings)
    for database in databases(settings):
        if not postgresql.is_empty(database):
            raise Conflict(
                f"The database {database.name} holds tables, and a move replaces nothing. "
                "Give database_url another name, or drop that database."
            )
        database.stamp.unlink(missing_ok=True)
    with connect(database_of(settings, Service.PORTAL)) as connection:
        connection.execute("CREATE TABLE unfinished_move (home text)")
        connection.execute("INSERT INTO unfinished_move VALUES (%s)", (_own_mark(settings),))


def give_up(settings: Settings) -> None:
    """For the claimant alone. The mark goes last."""
    for database in reversed(databases(settings)):
        database.stamp.unlink(missing_ok=True)
        postgresql.empty(database)


def settle(settings: Settings) -> None:
    """For a home that has no SQLite database, or none any more: its own move has then come to the end."""
    if not (settings.database_url and (claimant := _claimant(settings))):
        return
    own = database_of(settings, Service.PORTAL)
    if claimant != _own_mark(settings):
        raise Conflict(
            f"Another installation is being moved into {own.name}. Give database_url another name."
        )
    with connect(own) as connection:
        connection.execute("DROP TABLE unfinished_move")


def _own_mark(settings: Settings) -> str:
    return key_digest(f"move {load_secrets(settings.paths).gateway_token}")


def _claimant(settings: Settings) -> str | None:
    with closing(connect(database_of(settings, Service.PORTAL))) as connection:
        ((is_marked,),) = connection.execute("SELECT to_regclass('unfinished_move') IS NOT NULL")
        marks = connection.execute("SELECT home FROM unfinished_move").fetchall() if is_marked else []
    return str(marks[0][0]) if marks else None

"""Making the four databases on a PostgreSQL server. Each tool's migration then fills its own."""

from typing import TYPE_CHECKING, Any

from noria_core.errors import NoriaError, Refusal
from noria_core.settings import Settings
from noria_core.stores import Database, databases

if TYPE_CHECKING:
    from psycopg import Connection

_CONNECT_S = 10


def connect(database: Database, **options: Any) -> "Connection[Any]":
    """To one on PostgreSQL. `options` are psycopg's."""
    try:
        import psycopg
    except ModuleNotFoundError:
        raise Refusal('database_url needs psycopg. Install Noria with its "postgresql" extra.') from None
    try:
        return psycopg.connect(str(database.url), connect_timeout=_CONNECT_S, **options)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise NoriaError(f"The database {database.name} cannot be reached: {cause}") from error


def create_missing(settings: Settings) -> None:
    """Those that are there are left alone, so an account that may not create any can use them."""
    if not settings.database_url:
        return
    own, *tools = databases(settings)
    with _to_the_server(own) as server:
        present = {name for (name,) in server.execute("SELECT datname FROM pg_database")}
        for database in (own, *tools):
            if database.name_on_server not in present:
                database.stamp.unlink(missing_ok=True)
                _create(server, database.name_on_server)
            _require_public_schema(database)


def is_on_the_server(own: Database) -> bool:
    with _to_the_server(own) as server:
        found = server.execute("SELECT FROM pg_database WHERE datname = %s", (own.name_on_server,))
        return found.fetchone() is not None


def _require_public_schema(database: Database) -> None:
    """A copy names the schema of its tables, and must be found again under any other account."""
    with connect(database) as connection:
        ((schema,),) = connection.execute("SELECT current_schema()")
        if schema != "public":
            raise Refusal(
                f'Noria keeps its tables in the schema "public", and in {database.name} its account does not '
                f'begin there. Run: ALTER ROLE "{connection.info.user}" IN DATABASE '
                f'"{database.name_on_server}" SET search_path = public;'
            )


def _to_the_server(own: Database) -> "Connection[Any]":
    try:
        return connect(own, autocommit=True)
    except Refusal:
        raise
    except NoriaError:
        return connect(own, autocommit=True, dbname="postgres")


def _create(server: "Connection[Any]", name: str) -> None:
    from psycopg import errors, sql

    statement = sql.SQL("CREATE DATABASE {} ENCODING 'UTF8' TEMPLATE template0").format(sql.Identifier(name))
    try:
        server.execute(statement)
    except errors.InsufficientPrivilege:
        user = server.info.user
        raise Refusal(
            f'PostgreSQL has no database "{name}", and "{user}" may not create one. As its administrator, '
            f'run: CREATE DATABASE "{name}" OWNER "{user}";'
        ) from None

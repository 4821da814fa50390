"""From SQLite into a real PostgreSQL, as an account that is no superuser."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from uuid import UUID

import psycopg
import pytest
from sqlalchemy import select

from noria_core.database.base import Base
from noria_core.database.connection import engine_for
from noria_core.database.creation import connect, create_missing
from noria_core.database.migration import upgrade
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.settings import Service, load_settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups.postgresql import is_empty
from noria_pipelines.moving import claims
from noria_pipelines.moving.tables import copy_tables
from tests.listings import add_listing
from tests.people import new_workspace

_PAIR = """
CREATE TABLE "user" (id {id}, "group" integer, name varchar(9), seen timestamptz, active boolean);
CREATE TABLE "Groups" (id {id}, head integer REFERENCES "user" (id), facts jsonb, mark uuid, secret bytea);
"""


@pytest.fixture(scope="module")
def server(postgresql):
    url = postgresql()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE ROLE mover LOGIN CREATEDB; CREATE ROLE guest LOGIN")
    return url.partition("@")[2].rpartition("/")[0]


@pytest.fixture
def target(server, tmp_path):
    return load_settings().model_copy(update={"database_url": f"postgresql://mover@{server}/{tmp_path.name}"})


@pytest.fixture
def pair(target, tmp_path):
    """Two tables that refer to each other, in both."""
    own = database_of(target, Service.PORTAL)
    with connect(own, autocommit=True, dbname="postgres") as connection:
        connection.execute(f'CREATE DATABASE "{own.name_on_server}"')
    with connect(own, autocommit=True) as new, closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.isolation_level = None
        old.executescript(_PAIR.format(id="INTEGER PRIMARY KEY AUTOINCREMENT").replace("uuid", "char(32)"))
        new.execute(_PAIR.format(id="serial PRIMARY KEY"))
        new.execute('ALTER TABLE "user" ADD FOREIGN KEY ("group") REFERENCES "Groups"')
        new.execute("""INSERT INTO "user" (name) VALUES ('seeded')""")
        new.execute(f"""ALTER DATABASE "{own.name_on_server}" SET timezone = 'Asia/Shanghai'""")
        yield old, new, lambda: copy_tables(tmp_path / "old.db", own)


def test_values_keep_their_meaning_and_no_id_comes_again(pair):
    (old, new, copy), mark = pair, UUID(int=7)
    users = [
        (1, 1, "数\t\\N\n", "2024-03-01 12:00:00.000005", 1),
        (2, 1, "a\0", None, 0),
        (9, 1, "", None, 0),
    ]
    old.executemany('INSERT INTO "user" VALUES (?, ?, ?, ?, ?)', users)
    old.execute('DELETE FROM "user" WHERE id = 9')
    old.execute("INSERT INTO Groups VALUES (1, 2, ?, ?, ?)", (r'["\u0000", "\\u0000"]', mark.hex, b"\0\\x"))
    copied = copy()
    assert (copied.rows, copied.mended) == (3, 2)
    assert new.execute('SELECT * FROM "user" ORDER BY id').fetchall() == [
        (1, 1, "数\t\\N\n", datetime(2024, 3, 1, 12, 0, 0, 5, UTC), True),
        (2, 1, "a\ufffd", None, False),
    ]
    assert new.execute('SELECT * FROM "Groups"').fetchall() == [(1, 2, ["\ufffd", r"\u0000"], mark, b"\0\\x")]
    assert new.execute('INSERT INTO "user" DEFAULT VALUES RETURNING id').fetchone() == (10,)
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        new.execute('INSERT INTO "user" ("group") VALUES (5)')


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("INSERT INTO user (name) VALUES ('much too long')", "table user .* too long"),
        ("INSERT INTO Groups (head) VALUES (5)", "Groups.* foreign key"),
        ("ALTER TABLE user ADD extra", '"extra"'),
    ],
)
def test_what_does_not_fit_is_named_and_nothing_is_copied(pair, change, why):
    old, new, copy = pair
    old.execute(change)
    with pytest.raises(NoriaError, match=why):
        copy()
    assert new.execute('SELECT name FROM "user"').fetchall() == [("seeded",)]


def rows_of(settings):
    with engine_for(settings).connect() as connection:
        tables = Base.metadata.tables.items()
        return {
            name: connection.execute(select(one).order_by(*one.primary_key)).all() for name, one in tables
        }


def test_norias_own_rows_arrive_and_only_the_home_that_claimed_them_may_empty_them(context, target, tmp_path):
    add_listing(context), add_listing(new_workspace(context.settings))
    other = target.model_copy(update={"home": tmp_path / "other"})
    claims.claim(target)
    upgrade(target)
    copy_tables(context.settings.paths.database_file, database_of(target, Service.PORTAL))
    assert rows_of(target) == rows_of(context.settings)
    for attempt, why in ((claims.claim, "holds tables"), (claims.settle, "is being moved")):
        with pytest.raises(Conflict, match=why):
            attempt(other)
    claims.claim(target)
    claims.settle(target)
    assert all(map(is_empty, databases(target)))
    upgrade(target)
    with pytest.raises(Conflict, match="holds tables"):
        claims.claim(target)


def test_an_account_that_may_not_create_databases_is_told_the_statement(server):
    settings = load_settings().model_copy(update={"database_url": f"postgresql://guest@{server}/absent"})
    with pytest.raises(Refusal, match='CREATE DATABASE "absent" OWNER "guest"'):
        create_missing(settings)

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from noria_core.errors import NoriaError
from noria_pipelines.sources.catalogue import change_source, describe_source
from noria_pipelines.sources.kinds import redis, sql
from noria_pipelines.sources.outbox import write_back
from noria_pipelines.sources.pulling import pull
from noria_pipelines.sources.records import SourceChange
from tests.sources import Sql, Stream, add, records


@pytest.fixture
def database(context, request, monkeypatch):
    monkeypatch.setattr(sql, "_AT_ONCE", 2)
    return Sql(context, request)


def test_equal_cursors_and_late_commits_lose_and_double_nothing(database, context):
    query = "select id::text, at from t where code is null or code like '%:a' -- mine"
    change_source(context, "in", SourceChange(query=query, cursor="at", overlap=60))
    with database.engine.begin() as slow:
        slow.execute(sa.text("insert into t values (0, null, '2024-01-01 11:59:30Z')"))
        database.run("insert into t (id) values (1), (2), (2), (3), (4)")
        assert database.pull().rows == 5
    database.run("insert into t (id) values (2), (5)")
    database.run("insert into t values (8, null, '2024-01-01 11:58Z'), (9, null, '2024-01-01 14:00+01')")
    assert (database.pull().rows, database.pull().rows) == (4, 0)
    # 8 came later than the overlap allows.
    assert "".join(sorted(database.ids())) == "012223459"
    assert records(context, database.source)[-1]["at"] == "2024-01-01 13:00:00+00:00"


def test_with_a_key_a_changed_row_lands_again_only_under_a_new_cursor(database, context):
    change_source(context, "in", SourceChange(query="select * from t;", cursor="at", key=["id"]))
    database.run("insert into t (id) values (1), (2)")
    database.pull()
    database.run("update t set code = 'new', at = at + (id - 1) * interval '1 second'")
    database.pull()
    assert [(row["id"], row["code"]) for row in records(context, database.source)][2:] == [("2", "new")]


def test_a_query_changes_nothing_and_its_faults_are_named(database, context):
    database.run("insert into t (id) values (1)")
    database.run("create function wipe() returns int as 'delete from t returning id' language sql")
    for query, cause in {
        "select wipe() as id": "read-only",
        "delete from t returning id": "syntax error",
        "select code from t": 'no column "id"',
        "select id, id from t": "two columns",
    }.items():
        change_source(context, "in", SourceChange(query=query))
        with pytest.raises(NoriaError, match=cause):
            database.pull()
    assert database.run("select id from t") == [{"id": 1}]


def test_a_table_gains_the_columns_that_it_lacks_and_another_is_left_alone(database, context):
    name = 'probability:100% "a"; (b)'
    for key, row in enumerate([{"id": "007", name: None}, {"id": "8\0", name: 0.25}, {"id": "", name: None}]):
        write_back(context, database.source, str(key), [row])
    assert database.written()[:2] == [{"id": "007", name: None}, {"id": "8\ufffd", name: 0.25}]
    change_source(context, "in", SourceChange(out="t"))
    with pytest.raises(NoriaError, match="not Noria's"):
        write_back(context, database.source, "c", [{"id": "9"}])
    change_source(context, "in", SourceChange(out="public.scored"))
    write_back(context, database.source, "d", [{"id": "10"}])
    assert [row["id"] for row in database.written()][2:] == ["", "9", "10"]


def test_sqlite_with_times_as_text(context, tmp_path):
    source = add(context, address=f"sqlite:///{tmp_path}/a.db", query="select * from t", cursor="at")
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as database:
        database.execute("create table t (id, at)")
        for row in enumerate(["2024-01-01 10:00", "2024-01-01 10:00", "2024-01-02 09:00"]):
            database.execute("insert into t values (?, ?)", row)
            assert pull(context, source).rows == 1


def test_entries_that_were_trimmed_unread_are_counted(context, request, monkeypatch):
    monkeypatch.setattr(redis, "_AT_ONCE", 2)
    stream = Stream(context, request)
    assert stream.pull().rows == 0
    for ids, left, problems in (("123", 3, 0), ("45", 2, 0), ("6789", 1, 1)):
        stream.give(*({"id": one} for one in ids))
        stream.redis.xtrim(stream.stream, left, approximate=False)
        assert len((pulled := stream.pull()).problems) == problems
    assert ("".join(stream.ids()), pulled.problems[0][:14]) == ("123459", "3 records left")


def test_a_password_is_used_and_never_shown(context, request, redis_url):
    stream, password = Stream(context, request), sa.make_url(redis_url).password
    stream.give({"id": "1"})
    change_source(context, "in", SourceChange(secret="mistyped"))
    with pytest.raises(NoriaError, match="password"):
        stream.pull()
    change_source(context, "in", SourceChange(address=redis_url))
    assert stream.pull().rows == 1
    stored = b"".join(file.read_bytes() for file in context.settings.paths.root.glob("noria.db*"))
    assert password not in describe_source(context, "in").model_dump_json()
    assert (stream.stream.encode() in stored, password.encode() in stored) == (True, False)

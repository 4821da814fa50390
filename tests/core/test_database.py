import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy.exc import DBAPIError

from noria.portal.application import create_app
from noria.services import ports
from noria_core.database.base import Base, now
from noria_core.database.connection import engine_for
from noria_core.database.migration import upgrade
from noria_core.database.tables import Scene
from noria_core.errors import NoriaError, NotFound, Refusal
from noria_core.jobs import queue
from noria_core.jobs.records import JobRequest, JobState
from noria_core.settings import load_settings
from noria_plugins.scheduler.loop import Scheduler
from tests.furniture import furnish, furnish_labelling, pages_of
from tests.people import new_workspace, person
from tests.portals import Portal
from tests.waiting import eventually


@pytest.fixture(params=["sqlite", "postgresql"])
def context(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("NORIA_DATABASE_URL", request.getfixturevalue("postgresql")())
    context = request.getfixturevalue("context")
    assert engine_for(context.settings).dialect.name == request.param
    return context


def scene(code):
    return Scene(code=code, name="流失", kind="table-regression", created_by="admin")


def test_the_migrations_make_exactly_the_tables_and_can_run_again(context):
    upgrade(context.settings)
    with engine_for(context.settings).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_every_row_has_a_workspace():
    without = {name for name, table in Base.metadata.tables.items() if "workspace" not in table.c}
    assert without == {"workspaces", "sign_in_attempts", "clusters", "nodes"}


def test_a_workspace_does_not_see_the_rows_of_another(context):
    row = context.add(scene("churn"))
    other = new_workspace(context.settings)
    assert (row.name, abs(now() - row.created_at).days) == ("流失", 0)
    assert other.all(other.select(Scene)) == []
    with pytest.raises(NotFound):
        other.get(Scene, row.id)


def test_writers_at_once_all_land(context):
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda number: context.add(scene(f"s{number}")), range(40)))
    assert len({row.id for row in rows}) == 40


def test_a_job_goes_through_the_queue_and_only_one_scheduler_decides(context):
    first, second = Scheduler(context.settings), Scheduler(context.settings)
    assert (first.step(), second.step()) == (True, False)
    job = queue.submit(context, JobRequest(key="work", command=["true"]))
    assert not second.step()
    assert queue.status(context, job).state is JobState.WAITING
    first.close()
    eventually(lambda: second.step() and queue.status(context, job).state.ended, every=0.05)
    assert not first.step()
    second.close()
    assert queue.status(context, job).state is JobState.SUCCEEDED


def test_a_scheduler_that_lost_its_connection_to_postgresql_no_longer_decides(postgresql, monkeypatch):
    monkeypatch.setenv("NORIA_DATABASE_URL", postgresql())
    upgrade(settings := load_settings())
    first, second = Scheduler(settings), Scheduler(settings)
    assert first.step()
    with engine_for(settings).begin() as connection:
        holder = "SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory'"
        connection.exec_driver_sql(
            f"SELECT pg_terminate_backend(({holder} AND datname = current_database()))"
        )
    eventually(second.step, every=0.05)
    with pytest.raises(DBAPIError):
        first.step()
    assert not first.step()
    second.close()


def test_every_page_and_list_answers(context, tmp_path):
    """The two databases differ most in grouping, JSON and case."""
    portal = Portal(context.settings, create_app(context.settings))
    furnish(context, tmp_path)
    browser = portal.signed_in(person(context, "workspace-admin"))
    lists = ("timesheet?project=care", "assignments?q=FIRST", "assignments/1/items?label=NA", "my-work")
    urls = [*pages_of("default"), *furnish_labelling(context, tmp_path)]
    urls += [f"/api/v1/workspaces/default/{one}" for one in lists]
    assert {url: browser.get(url).status_code for url in urls} == dict.fromkeys(urls, 200)
    found = portal.owner.get("/api/v1/workspaces/default/scenes", params={"q": "ÉTÉ"}).json()
    assert [one["code"] for one in found["items"]] == ["churn"]


def test_a_database_from_a_newer_release_is_refused_untouched():
    settings = load_settings()
    upgrade(settings)
    with closing(sqlite3.connect(settings.paths.database_file)) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
        database.commit()
        before = list(database.iterdump())
        with pytest.raises(Refusal, match="newer release"):
            upgrade(settings)
        assert list(database.iterdump()) == before


def test_an_unreachable_database_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("NORIA_DATABASE_URL", f"postgresql://noria:hush@127.0.0.1:{ports.find_free()}/noria")
    with pytest.raises(NoriaError, match="cannot be reached") as caught:
        upgrade(load_settings())
    assert "hush" not in str(caught.value)

import os
import shutil
import sqlite3
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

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


@pytest.fixture(scope="module")
def postgresql():
    """Makes databases on a real server, which will not run as root."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(initdb).resolve().parent
    user, port = "nobody" if os.geteuid() == 0 else None, str(ports.find_free())
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *args):
            subprocess.run([programs / program, *args], user=user, cwd=folder, check=True)

        def create(name):
            run("createdb", "-h", "127.0.0.1", "-p", port, "-U", "noria", name)
            return f"postgresql://noria@127.0.0.1:{port}/{name}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "noria", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        yield create
        run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def context(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("NORIA_DATABASE_URL", request.getfixturevalue("postgresql")(os.urandom(4).hex()))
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
    assert without == {"workspaces", "sign_in_attempts"}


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


def test_a_job_goes_through_the_queue(context):
    job, scheduler = (
        queue.submit(context, JobRequest(key="work", command=["true"])),
        Scheduler(context.settings),
    )
    eventually(lambda: scheduler.step() or queue.status(context, job).state.ended)
    assert queue.status(context, job).state is JobState.SUCCEEDED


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

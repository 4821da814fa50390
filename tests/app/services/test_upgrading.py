"""An upgrade's order and its undoing, with small programs for the tools' migrations."""

import sqlite3
import sys
from contextlib import closing
from multiprocessing import get_context

import psycopg
import pytest

from noria.cli.local import _live_folder
from noria.services import processes, stack, upgrading
from noria.services.program import Program, Setup
from noria_core.database import migration
from noria_core.database.creation import create_missing
from noria_core.database.migration import alembic_config
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.secrets import load_secrets
from noria_core.settings import Service
from noria_core.stores import database_of
from noria_pipelines.backups.archive import read_manifest
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.undoing import undo
from tests.waiting import eventually

TOOLS = (Service.AIRFLOW, Service.MLFLOW)
MIGRATION = """
import os, sys
place, statement = sys.argv[1:3]
driver = __import__("psycopg" if "://" in place else "sqlite3")
with driver.connect(place) as database:
    database.execute(statement)
    database.execute("UPDATE votes SET label = 'new'")
exec(sys.argv[3])
"""
NEXT_SCHEMA = """
from alembic import op
revision, down_revision = "next", {head!r}
def upgrade():
    op.execute("CREATE TABLE added (number INTEGER)")
    {then}
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, monkeypatch):
    """Its tools' databases were migrated for release 1."""
    if request.param == "postgresql":
        monkeypatch.setenv("NORIA_DATABASE_URL", request.getfixturevalue("postgresql")())
    settings = request.getfixturevalue("context").settings
    load_secrets(settings.paths)
    create_missing(settings)
    for tool in TOOLS:
        settings.paths.service(tool).mkdir()
        ask(settings, tool, "CREATE TABLE votes AS SELECT 'old' AS label")
        database_of(settings, tool).stamp.write_text("1")
    yield settings
    stack.down(settings)


def ask(settings, service, statement):
    database = database_of(settings, service)
    with closing(psycopg.connect(database.url) if database.url else sqlite3.connect(database.file)) as one:
        found = one.execute(statement)
        rows = found.description and [value for (value,) in found]
        one.commit()
        return rows


def state(settings):
    listing = "SELECT name FROM sqlite_master"
    if settings.database_url:
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    added = {one: "added" in ask(settings, one, listing) for one in (Service.PORTAL, *TOOLS)}
    tools = {
        (*ask(settings, one, "SELECT label FROM votes"), database_of(settings, one).migrated_for())
        for one in TOOLS
    }
    return set(added.values()), tools


OLD, NEW = ({False}, {("old", "1")}), ({True}, {("new", "2")})


def release(settings, number, then=""):
    """`then` runs at the end of the last tool's migration."""
    programs = []
    for tool in TOOLS:
        database = database_of(settings, tool)
        words = [database.url or str(database.file), "CREATE TABLE added (number INTEGER)"]
        command = [sys.executable, "-c", MIGRATION, *words, then if tool is TOOLS[-1] else ""]
        setup = Setup(f"Preparing {tool}", [command], {}, str(database.stamp), number)
        programs.append(Program(tool, tool, [], {}, str(settings.paths.service(tool)), (setup,)))
    return programs


def with_another_schema(monkeypatch, folder, then=""):
    config = alembic_config()
    scripts = migration.ScriptDirectory.from_config(config)
    (folder / "next.py").write_text(NEXT_SCHEMA.format(head=scripts.get_current_head(), then=then))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"{scripts.versions}\n{folder}")
    monkeypatch.setattr(migration, "alembic_config", lambda: config)


def archives(settings):
    return list(settings.paths.root.glob("backups/noria-before-*"))


def start(settings, programs):
    """What `noria up` does before it starts anything."""
    events = []
    upgrading.open_stores(settings, events.append)
    upgrading.migrate(settings, programs, events.append)
    return events


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_server_that_is_renamed_along_with_the_upgrade_is_backed_up_and_put_back(settings):
    for tool in TOOLS:
        stamp = database_of(settings, tool).stamp
        stamp.rename(stamp.with_name("migrated-under-another-name"))
    with pytest.raises(NoriaError, match="Every database is as it was"):
        start(settings, release(settings, "2", then="sys.exit(1)"))
    assert state(settings) == ({False}, {("old", None)})
    assert len(archives(settings)) == 1


def test_a_failure_anywhere_undoes_every_migration_and_the_next_try_works(
    settings, monkeypatch, tmp_path_factory
):
    assert start(settings, release(settings, "1")) == []
    assert not (settings.paths.root / "backups").exists()

    with_another_schema(monkeypatch, tmp_path_factory.mktemp("schema"), then="raise ValueError('no good')")
    with pytest.raises(Refusal, match="Run `noria up`"):
        _live_folder(settings, None, "churn")
    with pytest.raises(NoriaError, match=r"(?s)Preparing mlflow ended with exit code 1.*no such column"):
        start(settings, release(settings, "2", then="sys.exit('no such column')"))
    assert state(settings) == OLD
    with pytest.raises(NoriaError, match=r"The upgrade failed\. no good"):
        start(settings, release(settings, "2"))
    assert state(settings) == OLD

    with_another_schema(monkeypatch, tmp_path_factory.mktemp("schema"))
    assert start(settings, release(settings, "2"))[1:] == ["Preparing airflow", "Preparing mlflow"]
    assert state(settings) == NEW
    kept = read_manifest(*archives(settings))
    assert [kept.databases[tool] for tool in TOOLS] == ["1", "1"]
    assert start(settings, release(settings, "2")) == []


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_failure_to_undo_names_both_causes_and_the_next_start_undoes_it(settings, monkeypatch):
    def full(*_):
        raise NoriaError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("noria_pipelines.backups.sqlite.load", full)
        with pytest.raises(NoriaError, match=r"(?s)no such column.*back failed too\. The disk is full"):
            start(settings, release(settings, "2", then="sys.exit('no such column')"))
    start(settings, release(settings, "1"))
    assert state(settings) == OLD


def test_after_a_killed_upgrade_the_earlier_release_finds_its_databases(settings):
    stuck = release(settings, "2", then="open('stuck', 'w'); __import__('time').sleep(600)")
    (upgrade := get_context("fork").Process(target=start, args=(settings, stuck))).start()
    eventually((settings.paths.service(TOOLS[-1]) / "stuck").exists, every=0.05)
    upgrade.kill()
    upgrade.join()
    with pytest.raises(Conflict, match="half migrated"):
        back_up(settings)
    assert len(processes.of_services(settings.paths)) == 1
    assert stack.down(settings)
    if settings.database_url:
        with pytest.raises(Refusal, match="Set database_url again"):
            start(settings.model_copy(update={"database_url": None}), [])
        with pytest.raises(Conflict, match="Set database_url as it was"):
            undo(settings.model_copy(update={"database_url": f"{settings.database_url}_other"}))
    (event,) = start(settings, release(settings, "1"))
    assert "interrupted" in event
    assert state(settings) == OLD


def test_a_tools_upgrade_under_the_same_release_keeps_the_earlier_way_back(settings):
    start(settings, release(settings, "2"))
    (first,) = archives(settings)
    kept = first.read_bytes()
    for tool in TOOLS:
        ask(settings, tool, "DROP TABLE added")
    start(settings, release(settings, "3"))
    assert (len(archives(settings)), first.read_bytes()) == (2, kept)

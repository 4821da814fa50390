"""An installation whose stores are in PostgreSQL and S3."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event

import pytest

from noria.services.upgrading import open_stores
from noria_core.context import Context
from noria_core.database.creation import connect, create_missing, is_on_the_server
from noria_core.database.migration import is_current, upgrade
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.files import write_atomically
from noria_core.removal import remove
from noria_core.secrets import load_secrets
from noria_core.settings import Bucket, Service, load_settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups import postgresql as engine
from noria_pipelines.backups import undoing
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.restoring import restore
from noria_pipelines.buckets import open_bucket
from noria_pipelines.datasets.store import DatasetStore
from tests.waiting import eventually


def ask(settings, service, statement):
    with connect(database_of(settings, service), autocommit=True) as connection:
        found = connection.execute(statement)
        return found.description and found.fetchone()[0]


def count_up(settings, stop):
    """Noria's side takes two tables against the order of their names, as if to deadlock the backup."""
    own, tool = (connect(database_of(settings, one)) for one in (Service.PORTAL, Service.MLFLOW))
    with own, tool:
        for number in count(1):
            tool.execute("UPDATE latest SET number = %s", (number,))
            tool.commit()
            own.execute("UPDATE latest SET number = %s", (number,))
            own.execute("UPDATE clusters SET description = ''")
            own.commit()
            if stop.wait(0.005):
                return


def test_postgresql_is_copied_at_one_moment_and_restored_only_into_empty_databases(
    postgresql, tmp_path, monkeypatch
):
    settings = load_settings().model_copy(update={"database_url": postgresql()})
    load_secrets(settings.paths)
    create_missing(settings)
    upgrade(settings)
    for service in (Service.PORTAL, Service.MLFLOW):
        ask(settings, service, "CREATE TABLE latest AS SELECT 0 AS number")
    (stamp := database_of(settings, Service.MLFLOW).stamp).parent.mkdir()
    stamp.write_text("3.18")
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(count_up, settings, stop := Event())
        try:
            eventually(lambda: ask(settings, Service.PORTAL, "TABLE latest"), every=0.01)
            file = back_up(settings).file
        finally:
            stop.set()
        writer.result()

    with pytest.raises(Conflict, match="holds tables"):
        restore(settings.model_copy(update={"home": tmp_path}), file)
    new = settings.model_copy(update={"home": tmp_path, "database_url": f"{settings.database_url}-new"})
    with monkeypatch.context() as patch:
        patch.setattr("os.sync", lambda: (tmp_path / "missing").stat())
        with pytest.raises(NoriaError, match="failed"):
            restore(new, file)
    assert all(map(engine.is_empty, databases(new)))
    restore(new, file)
    own, tool = (ask(new, one, "TABLE latest") for one in (Service.PORTAL, Service.MLFLOW))
    assert 0 < own <= tool <= own + 1
    assert is_current(new)
    assert database_of(new, Service.MLFLOW).migrated_for() == "3.18"


@pytest.fixture
def plain(postgresql, tmp_path):
    """An installation whose account is no superuser, and the same as its administrator reaches it."""
    administrator, name = postgresql(), f"plain_{secrets.token_hex(4)}"
    theirs = load_settings().model_copy(update={"database_url": administrator})
    ask(theirs, Service.PORTAL, f"CREATE ROLE {name} LOGIN CREATEDB")
    own = theirs.model_copy(update={"database_url": f"{administrator}x".replace("noria@", f"{name}@")})
    load_secrets(own.paths)
    create_missing(own)
    upgrade(own)
    return own, theirs.model_copy(update={"database_url": f"{administrator}x"}), name


def test_what_an_administrator_added_survives_an_undoing_and_stays_out_of_a_backup(plain, tmp_path):
    settings, theirs, _ = plain
    added = 'CREATE EXTENSION pg_buffercache; CREATE SCHEMA "W.x"; CREATE TABLE "W.x".seen AS SELECT 7'
    ask(theirs, Service.PORTAL, added)
    ask(settings, Service.PORTAL, "CREATE EXTENSION pg_trgm")
    ask(settings, Service.PORTAL, "CREATE INDEX names ON scenes USING gin (name gin_trgm_ops)")
    with suppress(KeyError), undoing.until_done(settings, databases(settings)[:1]):
        ask(settings, Service.PORTAL, "CREATE TYPE later AS ENUM ('a'); CREATE TABLE new (n serial, a later)")
        ask(settings, Service.PORTAL, "DROP TABLE alembic_version")
        raise KeyError
    assert undoing.undo(settings)
    assert is_current(settings)
    assert ask(settings, Service.PORTAL, "SELECT to_regtype('later') IS NULL AND to_regclass('new') IS NULL")
    assert ask(theirs, Service.PORTAL, 'SELECT * FROM "W.x".seen, pg_buffercache LIMIT 1') == 7

    new = settings.model_copy(update={"home": tmp_path, "database_url": f"{settings.database_url}-new"})
    restore(new, back_up(settings).file)
    assert ask(new, Service.PORTAL, "SELECT to_regclass('names')::text") == "names"


def test_an_account_that_begins_in_another_schema_is_told_how_to_mend_that(plain):
    settings, _, name = plain
    ask(settings, Service.MLFLOW, f"CREATE SCHEMA {name}")
    with pytest.raises(Refusal, match="SET search_path = public") as refusal:
        create_missing(settings)
    ask(settings, Service.MLFLOW, str(refusal.value).partition("Run: ")[2])
    create_missing(settings)


def test_a_mistyped_database_is_not_made_beside_a_home_that_has_been_in_use(plain, postgresql):
    settings, *_ = plain
    write_atomically(database_of(settings, Service.AIRFLOW).stamp, "3")
    open_stores(settings, print)
    missing, empty = (
        settings.model_copy(update={"database_url": url})
        for url in (f"{settings.database_url}x", postgresql())
    )
    for other in (missing, empty):
        with pytest.raises(Refusal, match="is missing or empty"):
            open_stores(other, print)
    assert not is_on_the_server(database_of(missing, Service.PORTAL))
    with pytest.raises(Refusal, match="is missing or empty"):
        back_up(empty)


def test_settings_that_are_ahead_of_a_move_make_no_backup(settings, postgresql):
    with pytest.raises(Refusal, match="noria move"):
        back_up(settings.model_copy(update={"database_url": postgresql()}))


@pytest.mark.parametrize("storage", [None, Bucket(url="s3://model")])
def test_settings_that_lack_the_homes_storage_start_nothing_and_make_no_backup(settings, storage):
    open_stores(settings.model_copy(update={"storage": Bucket(url="s3://models/")}), print)
    open_stores(settings.model_copy(update={"storage": Bucket(url="s3://models")}), print)
    other = settings.model_copy(update={"storage": storage})
    for command in (back_up, lambda one: open_stores(one, print)):
        with pytest.raises(Refusal, match=r"are in s3://models\. .*NORIA_STORAGE") as refusal:
            command(other)
    assert not (settings.paths.root / "backups").exists()
    Path(str(refusal.value).partition("delete ")[2].removesuffix(".")).unlink()
    open_stores(other, print)


def test_what_lies_in_s3_is_restored_to_files_or_to_a_place_that_is_free(
    settings, elsewhere, s3_server, tmp_path, monkeypatch
):
    def storing(settings, **other):
        bucket = s3_server.model_copy(update={"url": f"{s3_server.url}/{secrets.token_hex(4)}"})
        return settings.model_copy(update={"storage": bucket} | other)

    settings, s3 = storing(settings), open_bucket(s3_server)
    s3.pipe_file(f"{settings.storage.url}/mlflow/1/model/weights", b"weights")
    (content := tmp_path / "content").mkdir()
    (content / "rows").write_text("rows")
    revision = DatasetStore(Context(settings, "admin")).commit("churn", 1, content)
    remove(settings.paths.workspace("default") / "datasets/.dvc/cache")
    file = back_up(settings).file

    restore(elsewhere, file)
    assert (elsewhere.paths.root / "mlflow/artifacts/1/model/weights").read_bytes() == b"weights"
    DatasetStore(Context(elsewhere, "admin")).fetch("churn", revision, ["rows"], tmp_path)
    assert (tmp_path / "rows").read_text() == "rows"

    with pytest.raises(Conflict, match="holds files"):
        restore(settings.model_copy(update={"home": tmp_path / "same"}), file)
    # An original that has only labels so far.
    s3.rm_file(f"{settings.storage.url}/mlflow/1/model/weights")
    with pytest.raises(Conflict, match=r"default-\w+/files holds files"):
        restore(settings.model_copy(update={"home": tmp_path / "same"}), file)

    new = storing(settings, home=tmp_path / "other")
    with monkeypatch.context() as patch:
        patch.setattr("os.sync", lambda: (tmp_path / "missing").stat())
        with pytest.raises(NoriaError, match="failed"):
            restore(new, file)
    assert s3.du(new.storage.url) == 0
    restore(new, file)
    assert s3.cat_file(f"{new.storage.url}/mlflow/1/model/weights") == b"weights"
    old_copy, new_copy = (DatasetStore(Context(one, "admin")).remote.url for one in (settings, new))
    assert list(map(s3.cat_file, s3.find(new_copy))) == list(map(s3.cat_file, s3.find(old_copy))) != []
    assert not (new.paths.root / "mlflow/artifacts").exists()
    open_stores(elsewhere, print)
    with pytest.raises(Refusal, match="files are in s3://"):
        open_stores(new.model_copy(update={"storage": None}), print)

"""An installation whose stores are in PostgreSQL and S3."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import pytest

from noria.services.environment import service_environment
from noria.services.program import Program, save_programs
from noria_core.context import Context
from noria_core.database.creation import connect, create_missing
from noria_core.database.migration import is_current, upgrade
from noria_core.errors import Conflict, NoriaError
from noria_core.removal import remove
from noria_core.secrets import load_secrets
from noria_core.settings import Bucket, Service, load_settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups import postgresql as engine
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


def test_a_shell_that_lacks_the_services_storage_makes_no_backup(settings, noria):
    theirs = service_environment(settings.model_copy(update={"storage": Bucket(url="s3://models")}))
    save_programs(settings.paths, [Program("portal", "portal", [], theirs, "")])
    result = noria("backup")
    assert (result.returncode, "NORIA_STORAGE" in result.stderr) == (2, True)
    assert not (settings.paths.root / "backups").exists()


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

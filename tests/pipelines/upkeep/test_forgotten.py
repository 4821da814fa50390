"""An earlier copy of the database is put back beside the files of today."""

import pytest

from noria.services.upkeep import collect_garbage
from noria_core.database.tables import Training
from noria_core.settings import Service
from noria_core.stores import database_of
from noria_pipelines.backups.engines import engine_of
from noria_pipelines.datasets import removal
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.datasets.versions import preview_file
from noria_pipelines.upkeep.checks.databases import check_age


@pytest.fixture(params=["sqlite", "postgresql"])
def context(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("NORIA_DATABASE_URL", request.getfixturevalue("postgresql")())
    return request.getfixturevalue("context")


def train(context, name):
    training = context.add(Training(dag_run_id=name, request={}, created_by="admin"))
    (context.folder / f"jobs/training-{training.id}").mkdir(parents=True)


def test_what_was_made_since_is_reported_and_kept(context, add_version, tmp_path):
    database, store = database_of(context.settings, Service.PORTAL), DatasetStore(context)
    add_version(context, "table", "a")
    train(context, "first")
    with engine_of(database).pinned(database) as save:
        save(tmp_path / "earlier")
    preview = preview_file(context, add_version(context, "table", "b"))
    preview.parent.mkdir(parents=True)
    preview.touch()
    add_version(context, "new", "c")
    train(context, "second")
    before = store.cached_hashes(), store.tags()
    assert list(check_age(context)) == []

    engine_of(database).load(database, tmp_path / "earlier")
    assert [one.subject for one in check_age(context)] == ["new/v1", "table/v2", "jobs/training-2"]
    assert "newer than the database" in collect_garbage(context.settings).skipped[0]
    assert (store.cached_hashes(), store.tags()) == before


@pytest.mark.parametrize("context", ["sqlite"], indirect=True)
def test_a_deletion_that_was_cut_off_is_still_collected(context, add_version, monkeypatch):
    add_version(context, "gone", "a")
    monkeypatch.setattr(removal, "_free_bytes", lambda *_: None)
    removal.delete_dataset(context, "gone")
    assert list(check_age(context)) == []
    assert [one.kind for one in collect_garbage(context.settings).items] == ["datasets"]
    assert DatasetStore(context).cached_hashes() == set()

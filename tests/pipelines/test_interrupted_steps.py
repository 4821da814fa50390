"""What a step leaves when it is killed or meets a full disk, and the next try."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from mlflow.exceptions import MlflowException

from noria.portal import background
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Assignment, Listing, Scene
from noria_core.errors import NoriaError
from noria_core.gateway.snapshot import read_snapshot, snapshot_file
from noria_core.outages import Outage
from noria_core.states import Made
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.datasets import uploads
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.market import keys, publishing
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.offers import folder_of
from noria_pipelines.market.records import Publication
from noria_pipelines.registry import client as registry
from noria_pipelines.runs import airflow, label, ledger, watching
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import RunRequest, Terms
from noria_pipelines.runs.register import register
from tests.furniture import add_dataset
from tests.listings import add_listing
from tests.samples import TARGET, customers, saved


def full_disk(*_, **__):
    Path("/dev/full").write_text("a")


@pytest.mark.parametrize(
    "left",
    [
        {
            ".git/index.lock": "",
            ".git/HEAD.lock": "",
            ".git/refs/heads/main.lock": "",
            ".git/refs/tags/a/v2.lock": "",
        },
        {".dvc/tmp/rwlock": '{"write": {"', "a.dvc": "outs:\n- md5", "new.dvc": "outs:\n- md5"},
    ],
)
def test_a_dataset_takes_versions_after_a_writer_died(context, tmp_path, left):
    store = DatasetStore(context)

    def commit(number):
        (content := tmp_path / "content").mkdir()
        (content / "rows").write_text(str(number))
        return store.commit("a", number, content)

    first = commit(1)
    for name, text in left.items():
        (context.folder / "datasets" / name).write_text(text)
    for number, revision in enumerate([first, commit(2)], 1):
        store.fetch("a", revision, ["rows"], tmp_path)
        assert (tmp_path / "rows").read_text() == str(number)
    assert [file.name for file in (context.folder / "datasets").glob("?*.dvc")] == ["a.dvc"]


def test_a_label_step_that_dies_after_making_its_assignment_makes_no_second(context, tmp_path, monkeypatch):
    frame = customers(30)
    frame.loc[:3, TARGET] = None
    add_dataset(context, saved(frame, tmp_path / "a.csv"))
    training = ledger.add(
        context, "run", RunRequest(label=True), ingested_id=get_version(context, "churn").id
    )
    with monkeypatch.context() as patch:
        patch.setattr(Context, "update", full_disk)
        with pytest.raises(OSError, match="No space"):
            label.assignment_for(context, training.id)
    (made,) = context.all(context.select(Assignment))
    assert label.assignment_for(context, training.id) == made.id


@pytest.mark.parametrize("name", ["new", "churn"])
def test_an_import_that_mlflow_does_not_take_leaves_the_scenes_as_they_were(context, monkeypatch, name):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_JITTER", "0")
    listing = add_listing(context)
    training = ledger.add(context, "run", Terms(), made=Made.IMPORTED, request={"name": name})
    shutil.copytree(folder_of(context, listing.versions[0]), outputs_of(context, training).model)
    with pytest.raises(NoriaError, match="MLflow does not answer"):
        register(context, ledger.job_key(training))
    assert [scene.code for scene in context.all(context.select(Scene))] == ["churn"]


@pytest.mark.parametrize(
    ("secret", "reason"), [("wrong", "s3://noria/mlflow failed"), (None, "MLflow failed")]
)
def test_a_failure_in_mlflow_names_s3_if_that_is_what_fails(context, s3_server, secret, reason):
    bucket = s3_server.model_copy(update={"secret_key": secret or s3_server.secret_key})
    context = replace(context, settings=context.settings.model_copy(update={"storage": bucket}))
    with pytest.raises(NoriaError, match=reason), registry.connect(context):
        raise MlflowException("Failed to download artifacts from path 'model'")


def test_a_killed_step_is_named_and_not_blamed_on_an_earlier_error(context, monkeypatch):
    ledger.add(context, "run", RunRequest())
    ledger.note_step(context, "run", now())
    ledger.record_failure(context, "run", NoriaError("The first try of ingest."))
    ledger.note_step(context, "run", now())
    monkeypatch.setattr(airflow.DagRun, "state", lambda run: "failed")
    monkeypatch.setattr(
        airflow.DagRun, "task_states", lambda run: {"ingest": "success", "validate": "failed"}
    )
    assert watching.training_status(context, "run").failure.message.startswith('The step "validate" failed')


@pytest.mark.parametrize(
    ("is_cleared", "ending"), [(True, ("failed", "Too few rows.")), (False, ("pending", None))]
)
def test_a_stop_holds_against_a_step_under_way_but_not_against_one_cleared_later(context, is_cleared, ending):
    training, before = ledger.add(context, "run", RunRequest()), now()
    ledger.mark_running(context, training, stopped=True)
    watching.note_run(context, training.id, "failed", {})
    ledger.note_step(context, "run", now() if is_cleared else before)
    ledger.record_failure(context, "run", NoriaError("Too few rows."))
    watching.note_run(context, training.id, "failed", {"validate": "failed"})
    status = watching.training_status(context, "run")
    assert (status.state, status.failure and status.failure.message) == ending


def test_a_version_that_the_gateway_cannot_be_told_of_is_not_live(context, monkeypatch):
    listing = add_listing(context, versions=(1, 2))
    monkeypatch.setattr("noria_pipelines.market.gateway.write_snapshot", full_disk)
    with pytest.raises(OSError, match="No space"):
        publishing.publish_version(context, "churn", Publication(version=1))
    assert context.get(Listing, listing.id).live_version == 2


def test_a_key_that_was_revoked_on_a_full_disk_leaves_the_snapshot_later(context, monkeypatch):
    ensure_admin(context.settings)
    add_listing(context)
    key, home = keys.issue_key(context, "churn"), context.settings.paths
    with monkeypatch.context() as patch:
        patch.setattr("noria_pipelines.market.gateway.write_snapshot", full_disk)
        with pytest.raises(OSError, match="No space"):
            keys.revoke_key(context, "churn", key.id)
    assert len(read_snapshot(home).keys) == 1

    monkeypatch.setattr(background.Background, "_repeat", lambda _, seconds, chore: seconds <= 30 and chore())
    for thread in background.Background(context.settings)._threads[1:]:
        thread.run()
    assert read_snapshot(home).keys == ()
    written = snapshot_file(home).stat().st_ino
    rebuild_snapshot(context.settings)
    assert snapshot_file(home).stat().st_ino == written


def test_an_upload_to_a_full_disk_is_no_refusal(context):
    with pytest.raises(Outage), uploads.receiving(context, uploads.begin(context).id, "a.csv", 0, None):
        full_disk()

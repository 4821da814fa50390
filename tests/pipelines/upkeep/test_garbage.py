import fcntl
import json
import os
import time
from datetime import timedelta
from importlib.metadata import version

import pytest
from sqlalchemy import update

from noria.services.upkeep import collect_garbage, verify
from noria_core import cache
from noria_core.database.base import Workspace, now
from noria_core.database.tables import ListedVersion, Training
from noria_core.errors import Conflict, Refusal
from noria_core.jobs import queue
from noria_core.jobs.resources import SlotRequest
from noria_core.locks import lock
from noria_core.nodes.head import enrol_head
from noria_core.settings import load_settings
from noria_pipelines.datasets import uploads
from noria_pipelines.upkeep.checks import databases
from noria_pipelines.upkeep.logs import rotate_logs
from tests.listings import add_listing

DAY_S = 24 * 3600
W = "workspaces/default"


@pytest.fixture
def home(context):
    """Of an installation that is a year old."""
    with context.writing() as session:
        session.execute(update(Workspace).values(created_at=now() - timedelta(days=365)))
    return context.settings.paths.root


def plant(home, *names, days=40):
    """Each is a folder with one file of ten bytes."""
    for name in names:
        (home / name).mkdir(parents=True, exist_ok=True)
        (home / name / "file").write_text("0123456789")
        for path in (home / name / "file", home / name):
            os.utime(path, (time.time() - days * DAY_S,) * 2)
    return set(names)


def present(home, names):
    return {name for name in names if (home / name).exists()}


def test_a_new_upload_drops_only_the_uploads_that_gc_would(context, home):
    context.add(Training(dag_run_id="a", request={"upload": "unread"}, created_by="admin"))
    needed = plant(home, f"{W}/uploads/unread") | plant(home, f"{W}/uploads/resumable", days=6)
    garbage = plant(home, f"{W}/uploads/forgotten", days=8)
    uploads.begin(context)
    assert present(home, needed | garbage) == needed


def test_it_frees_what_nothing_refers_to_and_nothing_else(context, home, noria):
    enrol_head(context.settings)
    scene = add_listing(context).scene_id
    with context.writing() as session:
        session.execute(update(ListedVersion).values(folder="bentoml/bentos/churn/1-a/src/model"))
    known = {"created_by": "admin", "scene_id": scene}
    trained = context.add(Training(dag_run_id="a", request={}, model_version=1, **known)).id
    context.add(Training(id=100, dag_run_id="b", request={"upload": "unread"}, **known))
    for key in ("script-a", "training-98"):
        queue.submit(context, SlotRequest(cpus=0.1).job(key=key, command=["work"]))
    needed = plant(
        home,
        *(f"{W}/jobs/{key}" for key in (f"training-{trained}", f"reproduction-{trained}-a")),
        *(f"{W}/jobs/{key}" for key in ("script-a", "script-a/.locks", "training-98")),
        f"{W}/jobs/script-a/shard-0/outputs/.theirs.abcd1234",
        f"{W}/inbox/.theirs.abcd1234",
        f"{W}/uploads/unread",
        f"{W}/dataset-notes/tmpabcd1234/feeds",
        f"{W}/packages/{scene}-v1/{version('noria')}",
        f"gateway/predictions/{scene}",
        "bentoml/bentos/churn/1-a",
        "workspaces/unknown/jobs/script-a",
    )
    needed |= plant(
        home, f"{W}/jobs/script-staged", f"{W}/.scratch.in_use00", "bentoml/bentos/new/1-a", days=0
    )
    needed |= plant(
        home,
        f"{W}/uploads/resumable",
        f"{W}/embeddings/recent",
        "airflow/logs/dag_id=a/run_id=recent",
        days=6,
    )
    garbage = plant(
        home,
        *(f"{W}/jobs/{key}" for key in ("training-99", "reproduction-99-a", "batch-1", "script-b")),
        *(f"{W}/{name}" for name in ("batches/1", "sources/1", "source-secrets/1", "dataset-notes/gone")),
        *(f"{W}/packages/{name}" for name in (f"{scene}-v2", f"{scene}-v1/0.0.1", "tmpabcd1234")),
        f"{W}/uploads/forgotten",
        f"{W}/.scratch.abcd1234",
        f"{W}/jobs/script-a/.upload.abcd1234",
        f"{W}/job-environments/half-made",
        "bentoml/.build.abcd1234",
        "run/backup",
        f"{W}/embeddings/old",
        "bentoml/bentos/churn/2-a",
        "bentoml/bentos/deleted",
        "gateway/predictions/99",
        "airflow/logs/dag_id=a/run_id=old",
        "airflow/parsing-logs/2020-01-01",
    )

    planned = json.loads(noria("gc", "--dry-run", "--json").stdout)
    assert ({one["name"] for one in planned["items"]}, planned["bytes"]) == (garbage, 10 * len(garbage))
    assert planned["skipped"] == ["MLflow's runs: MLflow does not run."]
    assert present(home, needed | garbage) == needed | garbage
    assert [one.model_dump() for one in collect_garbage(context.settings).items] == planned["items"]
    assert present(home, needed | garbage) == needed


def test_it_follows_no_link_and_copes_with_a_jobs_locked_folder(context, home, tmp_path):
    plant(tmp_path, "outside")
    plant(home, f"{W}/jobs/script-a/shut")
    (job := home / W / "jobs/script-a").joinpath("link").symlink_to(tmp_path / "outside")
    for path in (job / "link", job):
        os.utime(path, (time.time() - DAY_S,) * 2, follow_symlinks=False)
    (job / "shut").chmod(0)
    assert [one.kind for one in collect_garbage(context.settings).items] == ["jobs"]
    assert (job.exists(), (tmp_path / "outside/file").exists()) == (False, True)


def test_an_environment_stays_while_it_is_used_or_a_model_needs_it(context, home, tmp_path, monkeypatch):
    used, kept, idle = (context.settings.paths.environments / name for name in ("used", "kept", "idle"))
    for folder in (kept, idle):
        with cache.cached(folder, lambda: None):
            cache.keep(kept, tmp_path)
    monkeypatch.setattr(cache, "UNUSED_S", -1)
    with cache.cached(used, lambda: None):
        assert [one.name for one in collect_garbage(context.settings).items] == ["environments/idle"]
    assert [one.exists() for one in (used, kept, idle)] == [True, True, False]


def test_it_takes_nothing_from_under_a_backup(context, home):
    (name,) = plant(home, f"{W}/batches/1")
    with lock(home / "run/gc.lock", fcntl.LOCK_SH):
        with pytest.raises(Conflict, match="backup"):
            collect_garbage(context.settings)
        assert [one.name for one in collect_garbage(context.settings, dry_run=True).items] == [name]
    assert (home / name).exists()


@pytest.mark.parametrize("workspace", ["default", "acme"])
def test_a_new_database_does_not_make_the_old_files_garbage(context, workspace):
    home = context.settings.paths.root
    models, draft = (
        plant(home, f"workspaces/{workspace}/jobs/training-1", "bentoml/bentos/churn"),
        plant(home, "run/backup"),
    )
    found = collect_garbage(context.settings)
    assert "older than the database" in found.skipped[0]
    assert present(home, models | draft) == models
    assert len([*databases.check_age(context), *databases.check_workspaces(context.settings)]) == 1


def test_a_folder_with_no_installation_is_refused_and_not_made():
    for work in (collect_garbage, verify):
        with pytest.raises(Refusal, match="holds no installation"):
            work(load_settings())
    assert not os.path.lexists(os.environ["NORIA_HOME"])


def test_the_logs_that_supervisor_does_not_write_rotate_too(context, home):
    old = plant(home, "airflow/logs/dag_id=a/run_id=old", "airflow/parsing-logs/2020-01-01", days=31)
    recent = plant(home, "airflow/logs/dag_id=a/run_id=new", days=29)
    (logs := context.settings.paths.logs).mkdir()
    for size in (6 << 20, 6 << 20, 6 << 20, 10):
        with (logs / "scale-hook.log").open("ab") as file:
            file.truncate(size)
        rotate_logs(context.settings.paths)
    assert present(home, old | recent) == recent
    assert sorted(file.name for file in logs.iterdir()) == [
        f"scale-hook.log{end}" for end in ("", ".1", ".2")
    ]

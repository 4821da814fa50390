"""Moves of a home whose services do not run. tests/installations/test_team.py moves a running one."""

import shutil

import pytest

from noria.cli.local import _live_folder
from noria.services import mlflow, stack
from noria.services.moving import move
from noria_core.errors import NoriaError, Refusal
from noria_core.secrets import load_secrets
from noria_core.settings import load_settings
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.restoring import restore
from noria_pipelines.buckets import open_bucket
from tests.servers import free_port

SERVER = "postgresql://noria:p%40ss@127.0.0.1:{}/noria"


@pytest.fixture
def home(context):
    home = context.settings.paths
    load_secrets(home)
    (home.root / "mlflow/artifacts/1/[a] b").mkdir(parents=True)
    (home.root / "mlflow/artifacts/1/[a] b/model").write_text("weights")
    home.settings_file.write_text("cpus = 1")
    return home


def storage(bucket, place):
    values = bucket.model_dump() | {"url": f"{bucket.url}/{place}"}
    return "[storage]\n" + "".join(f'{name} = "{value}"\n' for name, value in values.items())


def moved(home, text):
    (file := home.root.with_name("team.toml")).write_text(text)
    return move(load_settings(), file, print)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("gateways = 2", "nothing to move"),
        ('database_url = "mysql://a/b"', "give a URL such as"),
        (f'database_url = "{SERVER.format(free_port())}"', "Run `noria up` once"),
        (f'redis_url = "redis://:a@127.0.0.1:{free_port()}"\n[storage]\nurl = "s3://aa"', "Redis cannot"),
    ],
    ids=["no store", "no PostgreSQL", "not migrated", "no Redis"],
)
def test_a_move_that_could_not_work_changes_nothing(home, text, why):
    with pytest.raises(NoriaError, match=why):
        moved(home, text)
    assert (home.settings_file.read_text(), home.database_file.exists()) == ("cpus = 1", True)


def test_artifacts_move_to_a_place_of_their_own_and_stay_there(home, s3_server):
    s3 = open_bucket(s3_server)
    s3.pipe_file("noria/taken/mlflow/2/model", b"theirs")
    with pytest.raises(Refusal, match="another installation, such as 2/model"):
        moved(home, storage(s3_server, "taken"))
    done = moved(home, storage(s3_server, "moved"))
    assert s3.cat_file("noria/moved/mlflow/1/[a] b/model") == b"weights"
    assert (done.files, done.settings_dropped, load_settings().storage.url) == (
        1,
        ["cpus"],
        "s3://noria/moved",
    )
    assert (done.kept_in / "mlflow/artifacts/1/[a] b/model").read_text() == "weights"
    assert (done.kept_in / "settings.toml").read_text() == "cpus = 1"
    assert moved(home, storage(s3_server, "moved")).files == 0
    with pytest.raises(Refusal, match="is in s3://noria/moved"):
        moved(home, storage(s3_server, "elsewhere"))


def test_a_copy_cannot_move_in_with_its_original_which_may_try_again(home, s3_server, tmp_path):
    settings, text = load_settings(), storage(s3_server, "original")
    restore(copy := settings.model_copy(update={"home": tmp_path / "copy"}), back_up(settings).file)
    shutil.copytree(moved(home, text).kept_in.rename(tmp_path / "kept"), home.root, dirs_exist_ok=True)
    assert moved(home, text).files == 1
    with pytest.raises(Refusal, match="would delete each other's"):
        move(copy, home.settings_file, print)


@pytest.mark.parametrize("text", [f'database_url = "{SERVER.format(1024)}"', '[storage]\nurl = "s3://aa"'])
def test_settings_that_would_leave_the_data_behind_start_nothing(home, text):
    home.settings_file.write_text(text)
    with pytest.raises(Refusal, match="noria move"):
        stack.up(load_settings(), print)


def test_a_moved_home_does_not_start_empty_without_its_setting():
    home = load_settings().paths
    (home.root / "airflow").mkdir(parents=True)
    (home.root / "airflow/migrated-0a").touch()
    load_secrets(home)
    with pytest.raises(Refusal, match="Set database_url again"):
        _live_folder(load_settings(), None, "churn")
    with pytest.raises(Refusal, match="Set database_url again"):
        stack.up(load_settings(), print)
    assert not home.database_file.exists()


@pytest.mark.parametrize("url", ["noria:se@cret@db/noria", "noria@db/noria?sslmode=require&password=cret"])
def test_a_password_that_could_not_be_kept_apart_is_refused_unspoken(url, monkeypatch):
    monkeypatch.setenv("NORIA_DATABASE_URL", f"postgresql://{url}")
    with pytest.raises(Refusal, match="put the password before the host") as refusal:
        load_settings()
    assert "cret" not in str(refusal.value)


def test_the_password_is_on_no_command_line(context):
    (program,) = mlflow.prepare(context.settings.model_copy(update={"database_url": SERVER.format(1024)}))
    for command in (program.command, *program.setups[0].commands):
        assert "postgresql://noria@127.0.0.1:1024/noria_mlflow" in command
    assert program.environment["PGPASSWORD"] == "p@ss"

"""A backup is taken in the middle of work, and the copy finishes that work."""

import json
import secrets
import shutil
import subprocess

import pytest

from noria import Client
from noria.services import ports, stack
from noria_core.accounts.identity import owner
from noria_core.errors import NoriaError
from noria_core.settings import Service
from noria_core.stores import database_of
from noria_pipelines.backups.restoring import restore
from tests.backed_up import (
    OPEN,
    WORKSPACE,
    contents,
    furnish,
    installation,
    lend_label_studio,
    returning,
    stop_ageing,
    vote,
)
from tests.components.importing.test_mlflow_models import save_code
from tests.flow.desks import reached
from tests.indexes import add_wheel, local_index
from tests.manual import Page
from tests.released.home import ARCHIVE, CONTENTS
from tests.released.surface import THIS_RELEASE
from tests.samples import TARGET, customers
from tests.teams import Team, ask
from tests.waiting import eventually

pytestmark = pytest.mark.installations


def team_of(settings):
    return Team(owner(settings).enter(WORKSPACE), None)


def test_a_copy_finishes_the_training_and_the_round_that_its_original_was_in(tmp_path):
    keys = json.loads((THIS_RELEASE / CONTENTS).read_bytes())["keys"]
    page = Page("tutorials/operator.md", tmp_path)
    with installation(tmp_path / "home", ports.find_free(), backup_timetable="@yearly") as original:
        stop_ageing(original.paths, restore(original, THIS_RELEASE / ARCHIVE).made_at)
        page.run("Start and check")
        held, team = contents(original, keys), team_of(original)
        run = team.start(customers(200), name="later", target=TARGET, budget=15, algorithms=["lightgbm"])
        team.wait(run, lambda status: status.job and status.job.state == "running" and status.progress)
        page.run("Back up")
        assert eventually(lambda: list(original.paths.root.glob("backups/noria-timetable-*")))
    # Nothing that is left of the original can stand in for the copy.
    moved = original.model_copy(update={"home": original.home.rename(tmp_path / "moved")})
    page.run("Restore a copy")
    lend_label_studio(moved, tmp_path / "copy")

    with installation(tmp_path / "copy", ports.find_free()) as copy:
        stack.up(copy, print)
        team = team_of(copy)
        assert team.wait(run).version == 1
        assert contents(copy, keys) == held | {"runs": sorted([*held["runs"], [run, "success"]])}
        vote(team, returning(copy, keys["tokens"]["second"]), keys["open"])
        assert reached(team, keys["open"])["answers"] == 8
        assert team.wait(next(one for one, state in held["runs"] if state == "running")).listing
        assert [one["origin"] for one in team.client.labels.find(OPEN)[:4]] == ["votes"] * 4
        assert "The stores agree" in page.run("Start the copy", COPY_PORT=copy.port)
    assert not original.home.exists()


def test_a_restored_model_answers_from_its_pinned_environment(tmp_path, noria, monkeypatch):
    wheels = local_index(tmp_path, monkeypatch)
    add_wheel(wheels, "pine", 1, "HEIGHT = 1")
    (needs := tmp_path / "needs.txt").write_text("pine")
    save_code(source := tmp_path / "trees", "x['age'] + __import__('pine').HEIGHT / 2")
    with installation(tmp_path / "home", ports.find_free()) as original:
        stack.up(original, print)
        client = Client(progress=False)
        client.environments.create("wood", needs)
        client.trainings.wait(client.models.import_(source, name="trees", environment="wood")["id"])
        key = client.models.new_key("trees")["api_key"]
        assert noria("backup", file := tmp_path / "trees.tar.gz").returncode == 0
    moved = original.model_copy(update={"home": original.home.rename(tmp_path / "moved")})
    add_wheel(wheels, "pine", 3, "HEIGHT = 3")

    with installation(tmp_path / "copy", ports.find_free()) as copy:
        assert ((done := noria("restore", file)).returncode, done.stderr) == (0, "")
        shutil.rmtree(wheels)
        lend_label_studio(moved, copy.paths.root)
        stack.up(copy, print)
        answer = ask(Client().market.get("trees")["endpoint"], key, {"age": 7, "spent €": 0})
        assert answer.raise_for_status().json()["predictions"] == [{"value": 7.5}]
        assert (checked := noria("verify")).returncode == 0, checked.stdout


def test_postgresql_and_s3_are_restored_under_other_names_and_upgraded(
    tmp_path, noria, postgresql, s3_server
):
    server = postgresql()
    subprocess.run(["psql", server, "-qc", "CREATE ROLE plain LOGIN CREATEDB"], check=True)

    def stores():
        name = secrets.token_hex(4)
        bucket = s3_server.model_copy(update={"url": f"{s3_server.url}/{name}"})
        url = f"postgresql://plain@{server.partition('@')[2]}-{name}"
        return {"database_url": url, "storage": bucket.model_dump_json()}

    with installation(tmp_path / "home", ports.find_free(), **stores()) as original:
        stack.up(original, print)
        held = contents(original, keys := furnish(original))
        assert (made := noria("backup", file := tmp_path / "team.tar.gz")).returncode == 0, made.stderr

    with installation(tmp_path / "copy", ports.find_free(), **stores()) as copy:
        assert (done := noria("restore", file)).returncode == 0, done.stderr
        lend_label_studio(original, copy.paths.root)
        tools = [database_of(copy, one) for one in (Service.LABEL_STUDIO, Service.AIRFLOW, Service.MLFLOW)]
        for tool in tools:
            tool.stamp.write_text("an earlier release")
        # MLflow's migration comes last, and does not know this schema.
        change = "UPDATE alembic_version SET version_num = reverse(version_num)"
        subprocess.run(["psql", tools[-1].url, "-qc", change], check=True)
        with pytest.raises(NoriaError, match=r"(?s)The upgrade failed.*MLflow"):
            stack.up(copy, print)
        assert {tool.migrated_for() for tool in tools} == {"an earlier release"}
        subprocess.run(["psql", tools[-1].url, "-qc", change], check=True)
        stack.up(copy, print)
        assert contents(copy, keys) == held
        assert (checked := noria("verify")).returncode == 0, checked.stdout

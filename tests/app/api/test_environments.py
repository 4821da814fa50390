"""Named environments through the CLI and the client. They ask only for what Noria has, so pip never runs."""

import json
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from noria import Client
from noria.cli import environments, jobs
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.secrets import load_secrets
from tests.people import new_workspace

PINS = [f"numpy=={version('numpy')}"]


@pytest.fixture
def connect(farm, portal_url):
    token = load_secrets(farm.context.settings.paths).api_token
    return lambda workspace="default": Client(portal_url, token, workspace, progress=False)


@pytest.fixture
def cli(connect, monkeypatch):
    def run(part, *words):
        monkeypatch.setattr(part, "connect", connect)
        return CliRunner().invoke(part.group, list(map(str, words)), catch_exceptions=False).stdout

    return run


@pytest.fixture
def file(tmp_path):
    (tmp_path / "requirements.txt").write_text("numpy>=1  # any\n")
    return tmp_path / "requirements.txt"


def test_a_job_keeps_the_pins_of_the_environment_that_it_names(farm, cli, connect, file, portal):
    node = farm.add("a")
    made = json.loads(cli(environments, "new", "Old Maths", file, "--json"))
    assert (made["name"], made["asked"], made["pins"]) == ("old-maths", ["numpy>=1"], PINS)
    assert [one["name"] for one in json.loads(cli(environments, "list", "--json"))][:2] == [
        "old-maths",
        "noria",
    ]
    job = cli(jobs, "submit", "--folder", file.parent, "--environment", "Old Maths", "--json", "true")
    assert json.loads(job)["environment"] == "old-maths"
    cli(environments, "delete", "old-maths", "--yes")
    farm.step()
    (launch,) = node.running
    assert (launch.engine, list(launch.environment.requirements)) == ("sandbox", PINS)
    with pytest.raises(NotFound, match='no environment "old-maths"'):
        connect().jobs.submit(["true"], environment="old-maths")
    audit = portal.owner.get("/api/v1/workspaces/default/audit").text
    assert ("environment.created" in audit, "environment.deleted" in audit) == (True, True)


def test_an_environment_never_changes_and_stays_in_its_workspace(farm, connect, file):
    own = connect().environments
    assert own.create("maths", file) == own.create("maths", file) == own.get("maths")
    with pytest.raises(NotFound):
        connect(new_workspace(farm.context.settings).workspace).environments.get("maths")
    with pytest.raises(Conflict, match="comes with Noria"):
        own.delete("noria")
    with pytest.raises(Refusal, match="not both"):
        connect().jobs.submit(["true"], environment="maths", image="python")
    for name, text, refusal in [
        ("maths", "numpy", "another environment"),
        ("noria", "numpy", "another environment"),
        ("new", "# nothing", "names no package"),
        ("new", "-e .", "no package of an index"),
    ]:
        file.write_text(text)
        with pytest.raises(Refusal, match=refusal):
            own.create(name, file)

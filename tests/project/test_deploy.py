"""The files under deploy/ that no test can run, checked against the product."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from noria.cli.main import build
from noria_core.settings import Service, load_settings

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/docker/Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def parsed(words):
    """Raises on a command, an option or a number of arguments that the CLI does not take."""
    command = get_command(build(words))
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    return command.make_context("noria", words).params


@pytest.mark.parametrize(
    ("unit", "wanted"),
    [
        ("noria", {"foreground": True}),
        ("noria-node", {"url": "${PORTAL}"}),
        ("noria-site", {"url": "${PORTAL}", "names": ["$LISTINGS"]}),
    ],
)
def test_a_unit_starts_a_command_that_there_is(unit, wanted):
    (line,) = re.findall(r"^ExecStart=(.*)", (ROOT / f"deploy/systemd/{unit}.service").read_text(), re.M)
    assert wanted.items() <= parsed(shlex.split(line)[1:]).items()


def test_the_image_stays_in_the_foreground_and_is_built_from_every_package():
    assert parsed(json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1]))["foreground"]
    extras = re.search(r"^ARG EXTRAS=(.*)", DOCKERFILE, re.M)[1].split(",")
    assert set(extras) <= set(PROJECT["project"]["optional-dependencies"])
    sent = (ROOT / "deploy/docker/Dockerfile.dockerignore").read_text().split()
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert [one for one in packages if f"!{Path(one).parent}" not in sent] == []


def test_the_containers_settings_hold_and_lead_to_its_published_ports(monkeypatch):
    def filled(text):
        return re.sub(r"\$\{\w+:[-?]([^}]*)\}", lambda found: found[1].replace(" ", ""), text)

    service = yaml.safe_load((ROOT / "deploy/docker/compose.yaml").read_text())["services"]["noria"]
    variables = dict(re.findall(r"\b(NORIA_\w+)=(\S+)", DOCKERFILE)) | service["environment"]
    monkeypatch.delenv("NORIA_PORT")
    for name, value in variables.items():
        monkeypatch.setenv(name, filled(value))
    settings = load_settings()
    assert {name.removeprefix("NORIA_").lower() for name in variables} <= settings.model_fields_set
    assert settings.listen.is_unspecified
    ports = [settings.link_to(one).rpartition(":")[2] for one in (Service.PORTAL, Service.GATEWAY)]
    assert list(map(filled, service["ports"])) == [f"127.0.0.1:{port}:{port}" for port in ports]

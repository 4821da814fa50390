import json
import socket

import pytest

from noria.services import ports, processes, stack
from noria_core.errors import Refusal
from noria_core.settings import Service, load_settings


def test_a_busy_port_is_refused_before_anything_starts(noria):
    first = ports.find_free()
    with socket.create_server(("127.0.0.1", first + 2)):
        result = noria("up", env={"NORIA_PORT": first})
    assert result.returncode == 2
    assert f"port {first + 2} (for mlflow)" in result.stderr
    assert "NORIA_PORT" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert processes.of_home(load_settings().paths) == []


def test_a_home_from_a_newer_release_is_refused_untouched():
    settings = load_settings()
    settings.paths.root.mkdir()
    (settings.paths.root / "noria.json").write_text('{"format": 999}')
    with pytest.raises(Refusal, match="newer release"):
        stack.up(settings, print)
    assert [file.name for file in settings.paths.root.iterdir()] == ["noria.json"]


def test_status_and_down_say_that_nothing_runs_and_make_no_home(noria):
    settings = load_settings()
    assert json.loads(noria("status", "--json").stdout) == {
        "services": {name: {"url": settings.url_of(name), "healthy": False} for name in Service},
        "problems": [],
        "alerts": [],
    }
    result = noria("down")
    assert (result.returncode, result.stdout) == (0, "Noria was not running.\n")
    assert not settings.paths.root.exists()

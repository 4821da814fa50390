"""Pins, builds and guests that run once. pip reaches no index."""

import shutil
import socket
import subprocess
import sys
from importlib.metadata import version

import psutil
import pytest

from noria_core import cache
from noria_core.environments.building import (
    built_in,
    built_in_names,
    clashes_with_noria,
    ensure,
    ensure_for,
    pin,
)
from noria_core.environments.guests import GuestFailed, run_guest
from noria_core.environments.records import OWN, Environment, read_requirements
from noria_core.errors import Refusal
from noria_core.home import current_home
from tests.indexes import add_wheel, local_index
from tests.waiting import eventually


@pytest.fixture
def run(tmp_path):
    def ran(source, environment=OWN, **options):
        (tmp_path / "script.py").write_text(source)
        return run_guest(environment, tmp_path / "script.py", outputs=tmp_path / "out", **options)

    return ran


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_requirements_file_is_read_as_tools_write_it(encoding):
    text = (
        "# 包\r\nnumpy==1.23.5 \\\r\n  --hash=sha256:00  # old\r\nmlflow[auth] >=2 ; os_name == 'posix'\nsix"
    )
    found = ("numpy==1.23.5", "mlflow[auth] >=2 ; os_name == 'posix'", "six")
    assert read_requirements(text.encode(encoding)) == found


@pytest.mark.parametrize(
    "line", ["-r more.txt", "-e .", "./own", "own @ file:///own", "a/b.whl", "a --pre", "包"]
)
def test_only_packages_of_the_index_are_taken(line):
    with pytest.raises(Refusal, match="no package of an index"):
        read_requirements(line.encode())
    with pytest.raises(Refusal, match="requirements"):
        Environment.checked({"name": "x", "requirements": [line]})


def test_what_noria_has_is_pinned_and_not_built():
    pinned = pin(Environment(name="x", requirements=["NumPy>=1", "pywin32; os_name == 'nt'"]))
    assert pinned.requirements == (f"numpy=={version('numpy')}",)
    assert str(ensure(pinned)) == sys.executable
    assert (clashes_with_noria(["numpy<2"]), clashes_with_noria(["numpy", "acorn"])) == (True, False)
    with pytest.raises(Refusal, match="'numpy=1' is wrong"):
        pin(Environment(name="x", requirements=["numpy=1"]))
    with pytest.raises(Refusal, match=r"no working python3\.99"):
        ensure(Environment(name="x", python="3.99", standalone=True))


def test_the_built_in_ones_are_wholly_pinned():
    assert {"noria", "tensorflow", "opencv4"} <= set(built_in_names())
    assert all("==" in line for name in built_in_names() for line in built_in(name).requirements)


def test_pins_hold_and_a_kept_environment_outlives_the_index(run, tmp_path, monkeypatch):
    wheels = local_index(tmp_path, monkeypatch)
    add_wheel(wheels, "tree", 1, "from acorn import KIND", "acorn")
    pinned = pin(Environment(name="woods", requirements=["tree"]))
    assert pinned.requirements == ("acorn==1", "tree==1")
    add_wheel(wheels, "acorn", 2, "KIND = 'ash'")
    (holder := tmp_path / "model").mkdir()
    (holder / "manifest.json").write_text(f'{{"environment": {pinned.model_dump_json()}}}')
    ensure_for(holder)
    shutil.rmtree(wheels)
    monkeypatch.setattr(cache, "UNUSED_S", -1)
    cache.sweep(current_home().environments)
    renamed = pinned.model_copy(update={"name": "other"})
    assert run("import tree; print(tree.KIND)", renamed) == "oak\n"
    with pytest.raises(GuestFailed, match="Read-only"):
        run("import tree; open(tree.__file__, 'w')", pinned)
    python = ensure(pinned)
    shutil.rmtree(holder)
    cache.sweep(current_home().environments)
    assert not python.parent.exists()


def test_a_guest_sees_its_inputs_and_nothing_of_its_host(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "hush")
    current_home().create()
    files = [tmp_path / "shown", tmp_path / "beside", current_home().secrets_file]
    for file in files:
        file.write_text("hush")
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"""import os, socket
print([os.path.exists(file) for file in {list(map(str, files))}], os.access({str(files[0])!r}, os.W_OK))
print("hush" in str(os.environ), socket.socket().connect_ex({server.getsockname()}) == 0)
open("made", "w"); os.symlink("made", "link"); os.mkfifo("pipe")"""
        assert run(source, inputs=files[:1]) == "[True, False, False] False\nFalse False\n"
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["made"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise KeyError('\x1b[1mconv')", "KeyError: .*conv"),
        ("import os; print('busy'); os.abort()", "ended by SIGABRT"),
        ("import time; time.sleep(600)", "more than 0.2 seconds"),
    ],
)
def test_a_failure_has_its_cause(run, source, cause):
    with pytest.raises(GuestFailed, match=cause):
        run(source, timeout_s=0.2 if "sleep" in source else 600)


def test_without_a_sandbox_nothing_runs(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match="bubblewrap is not installed"):
        run("open('made', 'w')")
    assert not (tmp_path / "out" / "made").exists()


def test_a_guest_ends_with_its_host_and_the_next_clears_up(run, tmp_path):
    (tmp_path / "sleeper.py").write_text("import time; open('ready', 'w'); time.sleep(600)")
    source = """from pathlib import Path
from noria_core.environments import guests, records
guests.run_guest(records.OWN, Path("sleeper.py"), outputs=Path("out"))"""
    with subprocess.Popen([sys.executable, "-c", source], cwd=tmp_path) as host:
        eventually((tmp_path / "out" / "ready").exists, 0.05)
        guests = psutil.Process(host.pid).children(recursive=True)
        host.kill()
    eventually(lambda: not any(map(_is_alive, guests)), 0.05)
    run("pass")
    assert not list(current_home().run.glob("guests/[!.]*"))


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

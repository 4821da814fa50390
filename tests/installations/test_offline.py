"""From the wheel, with the newest releases that it allows, to a bundle. Then no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from noria_components.embeddings.encoders import ENGLISH
from tests.clean_machines import Shell, network_settings
from tests.embedded import messages
from tests.samples import saved
from tests.waiting import eventually

pytestmark = pytest.mark.installations

ROOT = Path(__file__).parents[2]
HEAD = {"NORIA_REDIS_URL": "redis://:hush@127.0.0.1:6379/0"}
PATIENCE_S = 1800
# No other environment has it.
OWN_PACKAGE = "iniconfig"


@pytest.fixture
def folder(tmp_path):
    """Pytest would keep its 20 GB."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def bundle(folder):
    uv = [find_uv_bin(), "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "connected"], check=True)
    wheel = f"{next(folder.glob('*.whl'))}[cluster]"
    subprocess.run([*uv, "pip", "install", "--python", "connected", wheel], cwd=folder, check=True)
    # With the user's own caches and pip configuration.
    shell = Shell(
        folder, folder / "connected/bin", network_settings() | {"NORIA_HOME": str(folder / "unused")}
    )
    shell.variables["HOME"] = str(Path.home())
    (folder / "own.txt").write_text(OWN_PACKAGE)
    weights = ["--weights", ENGLISH.name, "--weights", "segmentation"]
    made = shell.json("bundle", "bundle 1", *weights, "--environment", "own.txt")
    assert {"noria", "label-studio", "tensorflow", "opencv4", "mediapipe"} < set(made["environments"])
    shutil.rmtree(folder / "connected")
    return folder / "bundle 1"


@pytest.fixture
def cut_off():
    """The words that run a command in a network namespace which has loopback alone."""
    hold = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo && cat"]
    variables = {"PATH": f"{os.environ['PATH']}:/usr/sbin"}
    with subprocess.Popen(hold, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "This test needs user namespaces, and the command ip."
        yield ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]


def test_install_join_and_upgrade_with_no_network(cut_off, bundle, folder):
    target, python = folder / "opt/noria", Path(sys.executable).resolve()
    head = Shell(folder / "head", target / "bin", HEAD, cut_off)
    node = Shell(folder / "node", target / "bin", {}, cut_off)
    assert head.run("ip", "route", "show", "table", "main") == ""
    head.run(python, bundle / "install.py", target)
    redis = [
        "redis-server",
        "--bind",
        "127.0.0.1",
        "--requirepass",
        "hush",
        "--save",
        "",
        "--logfile",
        "redis.log",
    ]
    with head.start(*redis):
        with head.start("noria", "up", "--foreground", "--json", stdout=subprocess.PIPE) as services:
            assert json.loads(services.stdout.readline())["started"]
            demo = head.json("demo", "--budget", "3")
            call = _call(head, demo)
            answers = json.loads(head.run(*call))["predictions"]
            _join(head, node)
            assert "still runs" in head.run(python, bundle / "install.py", target, status=2)
        assert services.returncode == 0
        assert head.json("down") == {"stopped": False}

        # A later bundle lies elsewhere, its Label Studio has other pins, and every tool is migrated.
        later = bundle.rename(folder / "bundle 2")
        next(head.folder.rglob("label-studio/installed")).write_text("earlier pins")
        home = next(head.folder.rglob("noria.db")).parent
        for tool in ("airflow", "mlflow", "label-studio/data"):
            (home / tool / "migrated").write_text("an earlier release")
        head.run(python, later / "install.py", target)
        try:
            assert all(one["healthy"] for one in head.json("up")["services"].values())
            assert json.loads(head.run(*call))["predictions"] == answers
            assert len(list(home.glob("backups/noria-before-*"))) == 1
        finally:
            head.run("noria", "down")
    _use_the_weights(head)


def _call(head, demo):
    script = "import json, noria; print(json.dumps(noria.Client().models.interface('%s')['example']))"
    body = json.dumps({"rows": [json.loads(head.run("python", "-c", script % demo["model"]))]})
    headers = ["-H", f"Authorization: Bearer {demo['api_key']}", "-H", "Content-Type: application/json"]
    return ["curl", "--silent", "--fail-with-body", *headers, "--data", body, demo["endpoint"]]


def _join(head, node):
    """The node builds a built-in environment and one of the workspace's own."""
    head.run("noria", "cluster", "new", "edge")
    command = head.json("node", "add", "far", "--cluster", "edge")["command"].split()
    head.run("noria", "environments", "new", "own", head.folder.parent / "own.txt")
    (empty := head.folder / "empty").mkdir()
    with node.start(*command):
        eventually(lambda: list(node.folder.rglob("node.json")), limit_s=PATIENCE_S)
        for environment, module in (("opencv4", "cv2"), ("own", OWN_PACKAGE)):
            options = ["--cluster", "edge", "--folder", empty, "--environment", environment, "--follow"]
            script = f"import {module}; print({module}.__file__)"
            assert str(node.folder) in head.run(
                "noria", "jobs", "submit", *options, "--", "python", "-c", script
            )


def _use_the_weights(shell):
    data = saved(messages(), shell.folder / "messages.csv")
    options = ["--kind", "text-classification", "--algorithm", "embeddings", "--budget", "20"]
    shell.run("noria", "train", data, "--target", "topic", "--out", "texts", *options)
    assert ENGLISH.name in (shell.folder / "texts/manifest.json").read_text()
    # Its extra is not installed, so it builds an environment.
    shell.run("noria", "capabilities", "install", "segmentation", "--out", "words")
    refusal = shell.run("noria", "capabilities", "install", "objects", "--out", "objects", status=2)
    assert "lacks the weights of" in refusal

"""The real supervisor and launcher, around small programs that start in a moment."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from noria.services import ports, processes, stack, supervisor
from noria.services.health import Probe, loopback_client
from noria.services.program import Program, Setup
from noria.services.startup import Startup
from noria_core.errors import NoriaError
from noria_core.secrets import load_secrets
from noria_core.settings import Service, load_settings
from tests.waiting import eventually

SLEEP = [sys.executable, "-c", "import time; time.sleep(600)"]

# A server with a worker that shares its port and hides its environment, as Airflow's workers do, and a job.
SERVER = f"""
import ctypes, http.server, json, os, pathlib, subprocess, sys, time
pathlib.Path("healthz").touch()
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler)
if not (worker := os.fork()):
    ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)
    time.sleep(600)
job = subprocess.Popen({SLEEP}, env={{"NORIA_SHARD": os.getcwd() + "/shard"}}, start_new_session=True)
pathlib.Path("pids.json").write_text(json.dumps({{"server": os.getpid(), "worker": worker, "job": job.pid}}))
server.serve_forever()
"""


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """A home whose path is too long for a socket, and holds what configuration files trip over."""
    monkeypatch.setenv("NORIA_HOME", str(tmp_path / ("long" * 30) / "a b ;c %(here)s 数据"))
    monkeypatch.setenv("NORIA_PORT", str(ports.find_free()))
    settings = load_settings()
    settings.paths.create()
    yield settings
    stack.down(settings)


def server(settings):
    command = [sys.executable, "-c", SERVER, str(settings.port)]
    environment = {"NORIA_PORT": str(settings.port)}
    return Program(Service.PORTAL, Service.PORTAL, command, environment, str(settings.paths.root))


def wait_until_healthy(settings):
    events = []
    with loopback_client() as client:
        probe = Probe(client, settings, load_secrets(settings.paths))
        Startup(settings.paths, probe, events.append).wait()
    return events


def start(settings, program):
    supervisor.start(settings, [program])
    return wait_until_healthy(settings)


def started(settings):
    pids = json.loads((settings.paths.root / "pids.json").read_bytes())
    return {role: psutil.Process(pid) for role, pid in pids.items()}


def is_alive(process):
    return bool(processes.wait_for([process], 0))


def test_a_killed_program_comes_back_without_its_orphans_and_its_job_survives(settings):
    start(settings, server(settings))
    before = started(settings)
    before["server"].kill()
    eventually(lambda: supervisor.states(settings.paths)["portal"].pid not in (0, before["server"].pid))
    wait_until_healthy(settings)
    assert is_alive(started(settings)["server"])
    assert not is_alive(before["worker"])
    assert is_alive(before["job"])


def test_down_ends_everything_after_supervisor_and_the_server_were_killed(settings):
    start(settings, server(settings))
    running = started(settings)
    (supervisord,) = processes.of_program(settings.paths, supervisor.NAME)
    supervisord.kill()
    running["server"].kill()
    assert stack.down(settings) is True
    assert [role for role, process in running.items() if is_alive(process)] == []
    assert stack.down(settings) is False


def test_a_worker_that_hides_its_environment_is_known_by_its_session(settings, monkeypatch):
    start(settings, server(settings))
    running = started(settings)

    def deny(process):
        raise psutil.AccessDenied(process.pid)

    # Root may read any environment, so the kernel's refusal has to be put in by hand.
    with monkeypatch.context() as patch:
        patch.setattr(psutil.Process, "environ", deny)
        found = processes.of_program(settings.paths, Service.PORTAL)
    assert set(found) == {running["server"], running["worker"]}


def test_down_leaves_other_homes_and_the_users_own_processes_alone(settings):
    neighbour = f"{settings.paths.root}-2"
    environments = [
        {processes.HOME_MARK: neighbour, processes.PROGRAM_MARK: "portal"},
        {"NORIA_SHARD": f"{neighbour}/shard"},
        dict(os.environ),
    ]
    others = [subprocess.Popen(SLEEP, env=environment) for environment in environments]
    try:
        start(settings, server(settings))
        assert stack.down(settings)
        assert [other.poll() for other in others] == [None, None, None]
    finally:
        for other in others:
            other.kill()
            other.wait()


def test_a_program_that_cannot_start_is_named_with_the_end_of_its_log(settings):
    broken = replace(server(settings), command=[sys.executable, "-c", "raise OSError('the disk is full')"])
    with pytest.raises(NoriaError, match=r"(?s)^portal exited while starting.*OSError: the disk is full"):
        start(settings, broken)
    assert supervisor.states(settings.paths)["portal"].is_stopped


def test_an_interrupted_setup_is_redone_and_a_finished_one_is_not(settings):
    tries = settings.paths.root / "tries"
    script = "echo >> tries; test $(wc -l < tries) -gt 1 || sleep 600"
    environment = {"PATH": os.environ["PATH"]}
    setup = Setup("Installing", [["sh", "-c", script]], environment, str(settings.paths.root / "done"), "1")
    program = replace(server(settings), setups=(setup,))
    supervisor.start(settings, [program])
    eventually(tries.exists)
    stack.down(settings)
    assert not Path(setup.stamp).exists()
    for _ in range(2):
        start(settings, program)
        stack.down(settings)
        assert tries.read_text() == "\n\n"
    assert not replace(setup, version="2").is_done()

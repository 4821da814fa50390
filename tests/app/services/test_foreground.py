"""The foreground mode, with the real supervisor around one small server."""

import os
import socket
import subprocess
import sys
import threading

import pytest

from noria.services import foreground, ports, processes, stack, supervisor
from noria_core.errors import NoriaError
from noria_core.settings import load_settings

# Only the start is replaced.
FOREGROUND = """
import os, sys, time
from noria.services import foreground, processes, stack, supervisor
from noria.services.program import Program
from noria_core import errors
from noria_core.settings import load_settings

def up(settings, on_event):
    assert "NOTIFY_SOCKET" not in os.environ
    supervisor.start(settings, [Program("portal", "portal", ["/bin/sleep", "600"], {}, "/", stop_seconds=1)])
    if sys.argv[1:]:
        raise getattr(errors, sys.argv[1])("It did not start.")
    # Until it has become the program, a launcher carries supervisor's mark.
    while not processes.of_program(settings.paths, "portal"):
        time.sleep(0.1)
    return True

stack.up = up
foreground.run_until_stopped(load_settings(), print, print)
"""


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setenv("NORIA_PORT", str(ports.find_free()))
    settings = load_settings()
    settings.paths.create()
    yield settings
    stack.down(settings)


@pytest.fixture
def ready(settings):
    """The process, once it has told systemd so."""
    name = f"noria-test-{os.urandom(8).hex()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(120)
        variables = os.environ | {"NOTIFY_SOCKET": f"@{name}"}
        command = [sys.executable, "-c", FOREGROUND]
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert systemd.recv(100) == b"READY=1"
                yield process
            finally:
                process.kill()


def test_a_signal_stops_the_services(ready, settings):
    assert processes.of_home(settings.paths)
    ready.terminate()
    assert (ready.wait(120), processes.of_home(settings.paths)) == (0, [])


def test_down_ends_it_as_a_success_so_that_nothing_restarts_it(ready, settings):
    stack.down(settings)
    assert ready.wait(120) == 0


def test_a_killed_supervisor_is_a_failure_that_leaves_no_process(ready, settings):
    (supervisord,) = processes.of_program(settings.paths, supervisor.NAME)
    supervisord.kill()
    assert "Supervisor was killed" in ready.communicate(timeout=120)[1]
    assert (ready.returncode, processes.of_home(settings.paths)) == (1, [])


def test_a_program_that_was_being_launched_does_not_hide_a_killed_supervisor(settings, monkeypatch):
    (settings.paths.run / "supervisor.pid").touch()
    marks = processes.marks(settings.paths, supervisor.NAME)
    command = ["/bin/sh", "-c", f"echo; read go; {processes.PROGRAM_MARK}=portal exec sleep 600"]
    with subprocess.Popen(command, env=marks, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        monkeypatch.setattr(foreground, "_LOOK_S", 0.1)
        threading.Timer(0.5, launcher.stdin.close).start()
        with pytest.raises(NoriaError, match="Supervisor was killed"):
            foreground._wait_for_supervisor(settings.paths)
        assert launcher.poll() is None
        launcher.kill()


@pytest.mark.parametrize(("error", "is_left"), [("NoriaError", False), ("Refusal", True)])
def test_a_failed_start_is_undone_and_a_refusal_stops_nothing(settings, error, is_left):
    ended = subprocess.run([sys.executable, "-c", FOREGROUND, error], capture_output=True, text=True)
    assert "It did not start." in ended.stderr
    assert bool(processes.of_home(settings.paths)) is is_left

"""The supervisord of one home: its configuration, and the calls that Noria makes to it."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from xmlrpc.client import Fault, ServerProxy

from supervisor.xmlrpc import SupervisorTransport

from noria.services import processes
from noria.services.environment import service_environment
from noria.services.program import Program, save_programs
from noria_core.errors import NoriaError
from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.settings import Settings

NAME = "supervisor"

# Supervisord runs in the home's run folder and no path here names the home, which could hold any
# character. A socket's path is limited to 108 bytes, so both ends reach it through /proc.
# One group holds all programs, because supervisord stops groups one after another.
_HEAD = """\
[supervisord]
logfile = ../logs/supervisor.log
logfile_maxbytes = 5MB
logfile_backups = 2
pidfile = supervisor.pid
childlogdir = .
umask = 077

[unix_http_server]
file = /proc/self/cwd/supervisor.sock
chmod = 0600

[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface

[group:noria]
programs = {names}
"""

# A program that dies young is retried a second later each time, so a broken one costs little.
_PROGRAM = """
[program:{name}]
command = {python} -P -m noria.services.launch {name}
autorestart = true
startsecs = 15
startretries = 1000000
stopwaitsecs = {stop_seconds}
killasgroup = true
redirect_stderr = true
stdout_logfile = ../logs/{name}.log
stdout_logfile_maxbytes = 5MB
stdout_logfile_backups = 2
"""


@dataclass(frozen=True)
class ProgramState:
    pid: int
    """Zero while it does not run."""
    is_stopped: bool
    """Supervisor will not start it again by itself."""
    ended_at: int


def start(settings: Settings, programs: list[Program]) -> None:
    home = settings.paths
    save_programs(home, programs)
    write_atomically(home.run / "supervisor.conf", _configuration(programs))
    home.logs.mkdir(exist_ok=True)
    # It listens on its socket before it detaches.
    result = subprocess.run(
        [sys.executable, "-P", "-m", "supervisor.supervisord", "--configuration", "supervisor.conf"],
        cwd=home.run,
        env=service_environment(settings) | processes.marks(home, NAME),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        umask=0o077,
        start_new_session=True,
    )
    if result.returncode:
        raise NoriaError(f"Supervisor did not start: {result.stderr.strip()}")


def states(home: Home) -> dict[str, ProgramState]:
    """The state of each program. Empty when supervisor does not run, or is shutting down."""
    if not home.run.exists():
        return {}
    with _calling(home) as supervisor:
        return {
            info["name"]: ProgramState(info["pid"], info["statename"] in ("STOPPED", "FATAL"), info["stop"])
            for info in supervisor.getAllProcessInfo()
        }
    return {}


def start_program(home: Home, name: str) -> None:
    with _calling(home) as supervisor:
        supervisor.startProcess(f"noria:{name}", False)


def stop_program(home: Home, name: str) -> None:
    with _calling(home) as supervisor:
        supervisor.stopProcess(f"noria:{name}", True)


def _configuration(programs: list[Program]) -> str:
    python = shlex.quote(sys.executable).replace("%", "%%")
    return _HEAD.format(names=",".join(program.name for program in programs)) + "".join(
        _PROGRAM.format(name=program.name, python=python, stop_seconds=program.stop_seconds)
        for program in programs
    )


@contextmanager
def _calling(home: Home) -> Iterator[Any]:
    """Skips the rest of the block when supervisor is gone, or the program is already as asked."""
    folder = os.open(home.run, os.O_RDONLY)
    transport = SupervisorTransport(None, None, f"unix:///proc/self/fd/{folder}/supervisor.sock")
    try:
        with suppress(OSError, HTTPException, Fault):
            yield ServerProxy("http://localhost", transport).supervisor
    finally:
        transport.close()
        os.close(folder)

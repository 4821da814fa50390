"""Which processes belong to a home, and how they are ended.

Process ids are reused and orphans lose their parent, so ours are known by variables that they inherit.
Airflow's workers hide their environment from their own user, so those are known by their session.
A job's processes also carry their keeper's mark, even those that clear their environment.
"""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_plugins.nodes import family
from noria_plugins.nodes.state import KEEPER_VARIABLE, marks_in

HOME_MARK = "NORIA_SERVICES_OF"
PROGRAM_MARK = "NORIA_PROGRAM"


@dataclass(frozen=True)
class _Member:
    process: psutil.Process
    program: str | None
    """None for a job, which outlives the program that started it."""
    port: str | None = None


def marks(home: Home, program: str) -> dict[str, str]:
    # Without SPT_NOENV, setproctitle writes Airflow's process titles over the visible environment.
    return {HOME_MARK: str(home.root), PROGRAM_MARK: program, "SPT_NOENV": "1"}


def start_session(home: Home, program: str) -> None:
    """Make this process the leader of a new session, and note whose it is."""
    # Supervisor made it a group leader, and a group leader may not start a session.
    os.setpgid(0, os.getpgid(os.getppid()))
    os.setsid()
    write_atomically(_sessions_folder(home) / program, str(os.getpid()))


def of_home(home: Home) -> list[psutil.Process]:
    """Supervisor, the services, the jobs, and whatever any of them started."""
    found = {member.process for member in _members(home)}
    found.update(filter(_is_alive, family.marked(marks_in(home))))
    for process in list(found):
        with suppress(psutil.Error):
            found.update(filter(_is_alive, process.children(recursive=True)))
    return list(found)


def of_services(home: Home) -> list[psutil.Process]:
    return [member.process for member in _members(home) if member.program]


def of_program(home: Home, program: str) -> list[psutil.Process]:
    return [member.process for member in _members(home) if member.program == program]


def running_port(home: Home) -> int | None:
    """The first port of this home's services, if any of them runs."""
    return next((int(member.port) for member in _members(home) if member.port), None)


def end(find: Callable[[], list[psutil.Process]], patience: float) -> None:
    """Ask the processes to stop, then kill them. Look again afterwards: one may have forked meanwhile."""
    for _ in range(5):
        found = find()
        if not found:
            return
        family.send(set(found) - _kept(found), signal.SIGTERM)
        found = wait_for(found, patience)
        family.send(found, signal.SIGKILL)
        wait_for(found, 5)


def _kept(processes: list[psutil.Process]) -> set[psutil.Process]:
    """The jobs of the keepers among them. A keeper gives its job notice, so that it can save its work."""
    jobs: set[psutil.Process] = set()
    for process in processes:
        with suppress(psutil.Error):
            if KEEPER_VARIABLE in process.environ():
                jobs.update(process.children(recursive=True))
    return jobs


def wait_for(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Those that still run after at most `seconds`."""
    deadline = time.monotonic() + seconds
    while (processes := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return processes


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _members(home: Home) -> Iterator[_Member]:
    sessions = _sessions(home)
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, ProcessLookupError):
            process = psutil.Process(pid)
            member = _identify(process, home, sessions)
            if member and _is_alive(process):
                yield member


def _identify(process: psutil.Process, home: Home, sessions: dict[int, str]) -> _Member | None:
    if process.uids().real != os.getuid():
        return None
    try:
        variables = process.environ()
    except psutil.AccessDenied:
        program = sessions.get(os.getsid(process.pid))
        return _Member(process, program) if program else None
    is_marked = variables.get(HOME_MARK) == str(home.root)
    if shard := variables.get(SHARD_VARIABLE):
        return _Member(process, None) if is_marked or Path(shard).is_relative_to(home.root) else None
    return _Member(process, variables.get(PROGRAM_MARK), variables.get("NORIA_PORT")) if is_marked else None


def _sessions(home: Home) -> dict[int, str]:
    """The sessions noted since the machine started, less those whose id a later process has taken."""
    sessions = {}
    for file in _sessions_folder(home).glob("[!.]*"):
        with suppress(FileNotFoundError):
            session, noted = int(file.read_bytes()), file.stat().st_mtime
            if noted > psutil.boot_time() and not _started_after(session, noted):
                sessions[session] = file.name
    return sessions


def _started_after(pid: int, moment: float) -> bool:
    try:
        # The kernel gives start times to about a second.
        return psutil.Process(pid).create_time() > moment + 2
    except psutil.NoSuchProcess:
        return False


def forget_sessions(home: Home) -> None:
    for file in _sessions_folder(home).glob("*"):
        file.unlink()


def _sessions_folder(home: Home) -> Path:
    return home.run / "sessions"

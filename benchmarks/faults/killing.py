"""Finding a victim's processes, and killing them."""

import random
import signal
import socket
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.faults.installation import Installation
from benchmarks.faults.plan import ALL, EVERY_TRY, WORK, WORKER, Fault, Step
from noria.services import processes, supervisor
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.settings import HOST, Service
from noria_plugins.nodes import family

_SERVERS = {"airflow-api": Service.AIRFLOW} | {str(service): service for service in Service}


def processes_of(where: Installation, fault: Fault, chance: random.Random) -> list[psutil.Process]:
    """None while the victim is still down, or starting, after an earlier fault."""
    with suppress(psutil.NoSuchProcess):
        if fault.victim == ALL:
            return processes.of_home(where.settings.paths)
        if fault.victim == WORKER:
            children = _children(_program(where, "airflow-scheduler"))
            workers = [one for one in children if " ".join(one.cmdline()).startswith("airflow worker")]
            return chance.sample(workers, min(1, len(workers)))
        if fault.victim in (WORK, EVERY_TRY):
            return _at_work(where, fault.step)
        return _program(where, fault.victim)
    return []


def kill(where: Installation, fault: Fault, found: list[psutil.Process]) -> None:
    family.send(found, signal.SIGKILL)
    # Supervisor may have started one more before its turn came.
    while fault.victim == ALL and (found := processes.of_home(where.settings.paths)):
        family.send(found, signal.SIGKILL)


def job_processes(where: Installation) -> list[psutil.Process]:
    """The workspace's jobs and their keepers."""
    found = []
    for process in processes.of_home(where.settings.paths):
        with suppress(psutil.Error):
            if Path(process.environ().get(SHARD_VARIABLE, "/")).is_relative_to(where.context.folder):
                found.append(process)
    return found


def _program(where: Installation, name: str) -> list[psutil.Process]:
    pid = supervisor.states(where.settings.paths)[name].pid
    is_starting = name in _SERVERS and not _listens(where.settings.port_of(_SERVERS[name]))
    return [psutil.Process(pid)] if pid and not is_starting else []


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _at_work(where: Installation, step: Step) -> list[psutil.Process]:
    if step is Step.TRAIN:
        return job_processes(where)
    if step in (Step.VOTE, Step.PUBLISH_BY_HAND):
        return [
            one for one in _children(_program(where, Service.PORTAL)) if "popen_loky" in str(one.cmdline())
        ]
    return _children(_children(_program(where, "airflow-scheduler")))


def _children(parents: list[psutil.Process]) -> list[psutil.Process]:
    return [child for parent in parents for child in parent.children()]

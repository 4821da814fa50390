"""A shard's processes.

The keeper adopts orphans, so they all descend from it. To be found after it has died, they also carry a
mark: their soft limit on file locks. Linux ignores that limit, and it survives setsid and `env -i`.
"""

import ctypes
import os
import resource
import secrets
import signal
import subprocess
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_LOCKS = 10  # RLIMIT_LOCKS, which the resource module lacks.


def new_mark() -> int:
    hard = resource.getrlimit(_LOCKS)[1]
    ceiling = 2**62 if hard == resource.RLIM_INFINITY else hard
    return ceiling - 1 - secrets.randbelow(ceiling // 2)


def mark_of(pid: int) -> int | None:
    try:
        return resource.prlimit(pid, _LOCKS)[0]
    except OSError:
        return None


def marked(marks: Collection[int]) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids() if marks else ():
        if pid != os.getpid() and mark_of(pid) in marks:
            with suppress(psutil.Error):
                found.append(psutil.Process(pid))
    return found


def send(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


class Family:
    """Those of this process, which becomes their keeper."""

    def __init__(self, mark: int) -> None:
        self._mark = mark
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        resource.setrlimit(_LOCKS, (mark, resource.getrlimit(_LOCKS)[1]))

    def members(self) -> list[psutil.Process]:
        """Parents come first, or a shell could end with its children before its own signal reached it.

        Docker's daemon starts a container's processes, so those have only the mark.
        """
        return list(dict.fromkeys([*psutil.Process().children(recursive=True), *marked([self._mark])]))

    def terminate(self, spared: Collection[str]) -> None:
        for member in self.members():
            with suppress(psutil.Error):
                if member.name() not in spared:
                    member.terminate()

    def reap(self, child: subprocess.Popen[bytes] | None = None) -> bool:
        """Collect those that have ended, and say whether any child is left."""
        try:
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if child and child.returncode is None and ended.si_pid == child.pid:
                    child.wait()
                else:
                    os.waitpid(ended.si_pid, 0)
        except ChildProcessError:
            return False
        return True

    def kill(self, child: subprocess.Popen[bytes] | None = None) -> None:
        """Returns when all have gone."""
        pause = 0.002
        while True:
            members = self.members()
            send(members, signal.SIGKILL)
            if not self.reap(child) and not any(map(runs, members)):
                return
            time.sleep(pause := min(pause * 2, 1))


def runs(process: psutil.Process) -> bool:
    try:
        # A process whose first thread has ended looks like a zombie.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False

"""Runs a migration as a job: `python -m noria_components.optimising.job`, in the shard that it is given.

A worker does the work, since a provider or a converter can crash its process. This one watches the worker,
and starts another, which goes on from the checkpoint.
"""

import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from noria_components.optimising.attempts import Attempt, Attempts
from noria_core.jobs.protocol import Shard

_WORKER = (sys.executable, "-m", "noria_components.optimising.worker")
_LOOK_S = 0.1


def run(shard: Shard, command: Sequence[str] = _WORKER) -> int:
    """The exit code."""
    attempts = Attempts(shard.checkpoint)
    while not shard.should_suspend():
        attempts.forget()
        # The worker ends when this pipe closes, so it cannot outlive this process.
        with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
            late = _watch(worker, shard, attempts)
        if worker.returncode == 0 or shard.files.refusal.exists():
            return worker.returncode and 2
        if shard.should_suspend():
            break
        if attempt := late or attempts.current():
            attempts.blame(
                attempt, "It was still running when the budget ended." if late else _crash(worker.returncode)
            )
        else:
            return 1
    attempts.forget()
    shard.mark_saved()
    print("Suspended. The finished candidates are kept.", flush=True)
    return 0


def _watch(worker: "subprocess.Popen[bytes]", shard: Shard, attempts: Attempts) -> Attempt | None:
    """Until it has ended. The attempt that it was stopped in for being late, if it was."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_LOOK_S)
            return None
        attempt = attempts.current()
        if (late := attempt and time.monotonic() > attempt.stop_at) or shard.should_suspend():
            _end(worker)
            return attempt if late else None


def _end(worker: "subprocess.Popen[bytes]") -> None:
    for process in (psutil.Process(worker.pid), *psutil.Process(worker.pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    worker.wait()


def _crash(code: int) -> str:
    if code == -signal.SIGKILL:
        return "Its process was killed, most likely for want of memory."
    return f"Its process crashed ({signal.strsignal(-code) if code < 0 else f'status {code}'})."


if __name__ == "__main__":
    sys.exit(run(Shard.current()))

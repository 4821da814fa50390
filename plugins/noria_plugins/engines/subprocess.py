"""The engine for one machine: each shard is a process in a session of its own."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from noria_core.files import write_atomically
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_core.jobs.records import Slot
from noria_core.privacy import QUIET_ENVIRONMENT

# A job inherits how to run programs on this machine, and none of the services' credentials.
_INHERITED = ("PATH", "HOME", "LANG", "LC_", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "PYTHON", "OPENBLAS_")
# It may also have to download a pretrained encoder, or find one.
_FOR_DOWNLOADS = ("HF_", "NORIA_ENCODERS", "XDG_CACHE_HOME", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS")
# Only a parent can read an exit status, and the scheduler may have restarted, so a shell writes it down.
_RECORD_EXIT = 'file=$1; shift; "$@"; echo $? > "$file"'


class SubprocessEngine:
    def __init__(self) -> None:
        self._children: dict[Path, subprocess.Popen[bytes]] = {}

    def start(self, shard: Shard, command: Sequence[str], slot: Slot) -> None:
        shard.folder.mkdir(parents=True, exist_ok=True)
        _exit_file(shard).unlink(missing_ok=True)
        _pid_file(shard).unlink(missing_ok=True)
        with shard.log.open("ab") as log:
            child = subprocess.Popen(
                ["/bin/sh", "-c", _RECORD_EXIT, "noria-job", str(_exit_file(shard)), *command],
                cwd=shard.folder,
                env=_environment(shard, slot),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._children[shard.folder] = child
        write_atomically(_pid_file(shard), str(child.pid))

    def poll(self, shard: Shard) -> int | None:
        if child := self._children.get(shard.folder):
            if child.poll() is None:
                return None
        elif _pid_file(shard).exists() and _belongs(int(_pid_file(shard).read_text()), shard):
            return None
        written = _exit_file(shard).read_text().strip() if _exit_file(shard).exists() else ""
        return int(written) if written else 128 + signal.SIGKILL

    def stop(self, shard: Shard) -> bool:
        members = [pid for pid in psutil.pids() if _belongs(pid, shard)]
        child = self._children.pop(shard.folder, None)
        # The session also holds children that cleared their environment.
        sessions = {child.pid} if child else set()
        for pid in members:
            with suppress(ProcessLookupError):
                sessions.add(os.getsid(pid))
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) in sessions:
                    os.kill(pid, signal.SIGKILL)
        if child:
            child.wait()
        return not members


def _belongs(pid: int, shard: Shard) -> bool:
    """Process ids get reused, so a process is known by the variable that it inherited."""
    try:
        return psutil.Process(pid).environ().get(SHARD_VARIABLE) == str(shard.folder)
    except psutil.Error:
        return False


def _environment(shard: Shard, slot: Slot) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if _is_inherited(name)},
        **QUIET_ENVIRONMENT,
        **dict.fromkeys(_THREAD_VARIABLES, str(slot.cpus)),
        # NVML numbers the devices in bus order; CUDA does so only when told to.
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "CUDA_VISIBLE_DEVICES": ",".join(map(str, slot.gpus)),
        "PYTHONUNBUFFERED": "1",
        SHARD_VARIABLE: str(shard.folder),
    }


def _is_inherited(name: str) -> bool:
    return name.startswith((*_INHERITED, *_FOR_DOWNLOADS)) or name.lower() in _PROXIES


def _pid_file(shard: Shard) -> Path:
    return shard.folder / "pid"


def _exit_file(shard: Shard) -> Path:
    return shard.folder / "exit-status"

"""What a set of processes uses."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil


def cpu_seconds(members: Iterable[psutil.Process]) -> float:
    """With those that have ended, which count for whoever collected them."""
    own = os.times()
    total = own.children_user + own.children_system
    for member in members:
        with suppress(psutil.Error):
            total += sum(member.cpu_times()[:4])
    return total


def memory_mb(members: Sequence[psutil.Process]) -> int:
    """A page that forks share counts once. Mapped files and libraries do not count, as in a cgroup."""
    private = shared = 0
    for member in members:
        sizes = _sizes(member.pid, "smaps_rollup")
        # That file is closed to us if the process has asked for it, and has no such lines before Linux 5.3.
        sizes = sizes if "Pss_Anon" in sizes else _sizes(member.pid, "status")
        private += sum(sizes.get(name, 0) for name in ("Pss_Anon", "SwapPss", "RssAnon", "VmSwap"))
        shared += sizes.get("Pss_Shmem", 0) + sizes.get("RssShmem", 0)
    return (private + max(shared, _own_shm_kb(members))) >> 10


def disk_mb(folders: Iterable[Path]) -> int:
    counted = subprocess.run(["du", "-skc", "--", *folders], capture_output=True, check=False).stdout
    return int(counted.splitlines()[-1].split()[0]) >> 10 if counted else 0


def _sizes(pid: int, name: str) -> dict[str, int]:
    try:
        lines = Path(f"/proc/{pid}/{name}").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    rows = (line.split() for line in lines[1:] if line.endswith(" kB"))
    return {row[0].rstrip(":"): int(row[1]) for row in rows}


def _own_shm_kb(members: Iterable[psutil.Process]) -> int:
    """Files in a sandbox's /dev/shm take memory, whether or not a process maps them."""
    used: dict[int, int] = {}
    for pid in (os.getpid(), *(member.pid for member in members)):
        with suppress(OSError):
            folder = Path(f"/proc/{pid}/root/dev/shm")
            device, status = folder.stat().st_dev, os.statvfs(folder)
            size = (status.f_blocks - status.f_bfree) * status.f_frsize >> 10
            used.setdefault(device, 0 if pid == os.getpid() else size)
    return sum(used.values())

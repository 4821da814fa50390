"""Control groups for a shard. They lie below this process's own, or in a delegated systemd service."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from noria_core.jobs.records import Slot

_PERIOD_US = 100_000


@dataclass(frozen=True)
class Groups:
    """In version 2 they are one group."""

    memory: Path
    cpu: Path

    @classmethod
    def plan(cls, name: str, process: Path = Path("/proc/self")) -> "Groups | None":
        memory, cpu = _own_group("memory", process), _own_group("cpu", process)
        return cls(memory / name, cpu / name) if memory and cpu else None

    @property
    def folders(self) -> list[Path]:
        return sorted({self.memory, self.cpu})

    def make(self, slot: Slot) -> bool:
        """False, with nothing left behind, if this process may not."""
        try:
            for folder in self.folders:
                folder.mkdir()
            self._limit(slot.memory_mb << 20, round(slot.cpus * _PERIOD_US))
        except OSError:
            remove(self.folders)
            return False
        return True

    def enter(self) -> list[str]:
        """The words to put before a command, which is then in the groups before it can fork."""
        script = 'echo $$ > "$1" && echo $$ > "$2" && shift 2 && exec "$@"'
        return ["/bin/sh", "-c", script, "noria", *(str(g / "cgroup.procs") for g in (self.memory, self.cpu))]

    def memory_mb(self) -> int:
        """Without the page cache, which the kernel takes back when it must."""
        stat = _numbers(self.memory / "memory.stat")
        names = ("anon", "shmem") if self._unified else ("total_rss", "total_shmem")
        return sum(stat.get(name, 0) for name in names) >> 20

    def ran_out(self) -> bool:
        events = _numbers(self.memory / ("memory.events" if self._unified else "memory.oom_control"))
        return events.get("oom_kill", 0) > 0

    @property
    def _unified(self) -> bool:
        return (self.memory.parent / "cgroup.subtree_control").exists()

    def _limit(self, size: int, quota_us: int) -> None:
        if self._unified:
            (self.memory / "memory.max").write_text(str(size))
            (self.cpu / "cpu.max").write_text(f"{quota_us} {_PERIOD_US}")
            swap, allowed = self.memory / "memory.swap.max", 0
        else:
            (self.memory / "memory.limit_in_bytes").write_text(str(size))
            (self.cpu / "cpu.cfs_period_us").write_text(str(_PERIOD_US))
            (self.cpu / "cpu.cfs_quota_us").write_text(str(quota_us))
            swap, allowed = self.memory / "memory.memsw.limit_in_bytes", size
        if swap.exists():
            swap.write_text(str(allowed))


def allowed() -> bool:
    groups = Groups.plan(f"noria-trial-{os.urandom(8).hex()}")
    if not groups or not groups.make(Slot(node="", cpus=0.1, memory_mb=64)):
        return False
    remove(groups.folders)
    return True


def remove(folders: Iterable[Path]) -> None:
    for folder in folders:
        # A job that runs as root may have made groups of its own in there.
        for inner, _, _ in os.walk(folder, topdown=False):
            with suppress(OSError):
                Path(inner).rmdir()


def _own_group(controller: str, process: Path) -> Path | None:
    try:
        memberships = [line.split(":", 2) for line in (process / "cgroup").read_text().splitlines()]
        mounts = [line.split() for line in (process / "mountinfo").read_text().splitlines()]
    except OSError:
        return None
    groups = {name: PurePosixPath(group) for _, names, group in memberships for name in names.split(",")}
    for fields in mounts:
        root, point, kind, options = fields[3], Path(fields[4]), fields[-3], fields[-1].split(",")
        is_old = kind == "cgroup" and controller in options
        group = groups.get(controller) if is_old else groups.get("") if kind == "cgroup2" else None
        if group and group.is_relative_to(root):
            folder = point / group.relative_to(root)
            if is_old or controller in _words(folder / "cgroup.subtree_control"):
                return folder
            if _is_delegated(folder, controller):
                return folder.parent
    return None


def _is_delegated(folder: Path, controller: str) -> bool:
    """A version 2 group that holds processes cannot hand controllers down. `DelegateSubgroup=noria` keeps the
    service's own group empty for that.
    """
    if folder.name != "noria" or folder.parent.suffix != ".service":
        return False
    try:
        (folder.parent / "cgroup.subtree_control").write_text(f"+{controller}")
    except OSError:
        return False
    return True


def _words(file: Path) -> list[str]:
    try:
        return file.read_text().split()
    except OSError:
        return []


def _numbers(file: Path) -> dict[str, int]:
    words = _words(file)
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))

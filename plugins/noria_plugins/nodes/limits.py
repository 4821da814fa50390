"""Holds a shard's processes to its slot: by cgroups where there are any, and otherwise by watching."""

import pkgutil
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import psutil

from noria_core.jobs.records import Usage
from noria_core.nodes.vendors import Vendor
from noria_plugins.nodes import family, measures
from noria_plugins.nodes.cgroups import Groups
from noria_plugins.nodes.state import Order

_BURST_S = 0.25
_DISK_EVERY_S = 1.0


class Limits:
    def __init__(
        self, order: Order, groups: Groups | None, folders: Sequence[Path], tell: Callable[[str], None]
    ) -> None:
        self._tell = tell
        self._slot, self._groups, self._folders = order.launch.slot, groups, folders
        self._vendors: dict[str, Vendor] = {
            name: pkgutil.resolve_name(path)() for name, path in order.vendors.items()
        }
        self._measured_at = self._disk_at = time.monotonic()
        self._cpu_s, self._owed_s = measures.cpu_seconds([]), 0.0
        self._paused: Sequence[psutil.Process] = ()
        self._resume_at = 0.0
        self.usage = Usage()

    def check(self, members: Sequence[psutil.Process]) -> str | None:
        """Measure, and say what the shard has too much of."""
        memory = self._groups.memory_mb() if self._groups else measures.memory_mb(members)
        cards = self._gpu_memory(members)
        self.usage = Usage(
            cpus=round(self._cpus(members), 2),
            memory_mb=memory,
            gpu_memory_mb=sum(cards.values()),
            peak_memory_mb=max(memory, self.usage.peak_memory_mb),
        )
        return self.ran_out() or next(self._excesses(memory, cards), None)

    def ran_out(self) -> str | None:
        if not self._groups or not self._groups.ran_out():
            return None
        self.usage = self.usage.model_copy(update={"peak_memory_mb": self._slot.memory_mb})
        return f"it needed more memory than its share of {self._slot.memory_mb} MB"

    def resume(self, at_once: bool = False) -> None:
        if at_once or time.monotonic() >= self._resume_at:
            family.send(self._paused, signal.SIGCONT)
            self._paused = ()

    def _excesses(self, memory: int, cards: dict[tuple[str, int], int]) -> Iterator[str]:
        slot = self._slot
        if memory > slot.memory_mb:
            yield f"it used {memory} MB of memory, and its share is {slot.memory_mb} MB"
        shares = {(gpu.vendor, gpu.number): gpu.memory_mb for gpu in slot.gpus}
        for card, used in cards.items():
            if used > (share := shares.get(card, 0)):
                yield f"it used {used} MB of the memory of GPU {card[1]}, and its share is {share} MB"
        if slot.disk_mb and (began := time.monotonic()) >= self._disk_at:
            used = measures.disk_mb(self._folders)
            # Counting many files is slow, and gets a tenth of the time at most.
            self._disk_at = began + max(_DISK_EVERY_S, 10 * (time.monotonic() - began))
            if used > slot.disk_mb:
                yield f"it used {used} MB of disk, and its share is {slot.disk_mb} MB"

    def _gpu_memory(self, members: Sequence[psutil.Process]) -> dict[tuple[str, int], int]:
        return {
            (name, number): sum(held.get(member.pid, 0) for member in members)
            for name, vendor in self._vendors.items()
            for number, held in vendor.memory_by_process().items()
        }

    def _cpus(self, members: Sequence[psutil.Process]) -> float:
        now, total = time.monotonic(), max(measures.cpu_seconds(members), self._cpu_s)
        elapsed, used = now - self._measured_at, total - self._cpu_s
        self._measured_at, self._cpu_s = now, total
        if not self._groups:
            self._throttle(members, used / self._slot.cpus - elapsed)
        return used / elapsed

    def _throttle(self, members: Sequence[psutil.Process], ahead_s: float) -> None:
        """Pause the processes until their share has caught up with what they used."""
        self._owed_s = max(0, self._owed_s + ahead_s)
        if self._owed_s > _BURST_S:
            if not self._resume_at:
                self._tell(
                    f"The shard uses more cores than its share of {self._slot.cpus:g}, so it is paused "
                    "now and then. Ask for more with --cpus."
                )
            family.send(members, signal.SIGSTOP)
            self._paused, self._resume_at = members, time.monotonic() + self._owed_s

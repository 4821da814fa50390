"""What a node knows about a grant. It is all in files, so that a restarted scheduler or worker adopts it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

from pydantic import ValidationError

from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.locks import try_lock
from noria_core.nodes.records import Launch, ShardReport
from noria_core.nodes.vendors import Exposure
from noria_core.records import Record

KEEPER_VARIABLE = "NORIA_KEEPER"

_R = TypeVar("_R", bound=Record)


class Order(Record):
    """All that a keeper needs. It reads neither settings nor entry points, which would slow its start."""

    launch: Launch
    home: Path
    store: str | None
    """The portal's address, on a remote node."""
    engine: str
    vendors: dict[str, str]
    """Like `engine`, as `module:Class`."""
    gpus: Exposure
    cgroups: bool
    boot: str
    mark: int

    @property
    def workspace(self) -> Path:
        return jobs_home(Home(self.home), remote=self.store is not None).workspace(self.launch.workspace)


class Stop(Record):
    reason: str
    deadline: float
    """On the monotonic clock, which a machine's processes share."""


@dataclass(frozen=True)
class GrantFolder:
    root: Path

    @property
    def began(self) -> Path:
        """A keeper that finds it has taken over from one that died."""
        return self.root / "began"

    @property
    def fetched(self) -> Path:
        """The shard's files have come from the store. It holds the size that the log had then."""
        return self.root / "fetched"

    @property
    def unwanted(self) -> Path:
        return self.root / "unwanted"

    @property
    def groups(self) -> Path:
        return self.root / "cgroups"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @property
    def log(self) -> Path:
        return self.root / "keeper.log"

    def last_words(self) -> str:
        """The last line of the keepers' own output."""
        output = self.log.read_text(errors="replace") if self.log.exists() else ""
        return output.strip().rpartition("\n")[2]

    def has_order(self) -> bool:
        return (self.root / "order").exists()

    def order(self) -> Order | None:
        return self._read("order", Order)

    def stop(self) -> Stop | None:
        return self._read("stop", Stop)

    def ending(self) -> ShardReport | None:
        """How the shard ended. It becomes the report once the shard's files are in the store."""
        return self._read("ending", ShardReport)

    def report(self) -> ShardReport:
        return self._read("report", ShardReport) or ShardReport()

    def set_order(self, order: Order) -> None:
        write_atomically(self.root / "order", order.model_dump_json())

    def set_stop(self, reason: str, grace_s: float) -> None:
        """The first reason stands, and the earliest deadline."""
        known, deadline = self.stop(), time.monotonic() + grace_s
        if not known or deadline < known.deadline:
            stop = Stop(reason=known.reason if known else reason, deadline=deadline)
            write_atomically(self.root / "stop", stop.model_dump_json())

    def set_ending(self, ending: ShardReport) -> None:
        write_atomically(self.root / "ending", ending.model_dump_json())

    def set_report(self, report: ShardReport) -> None:
        # Written twice a second, so it does not wait for the disk. The ending does.
        draft = self.root / ".report"
        draft.write_text(report.model_dump_json(), encoding="utf-8")
        draft.replace(self.root / "report")

    def take(self) -> IO[bytes] | None:
        """The lock that a keeper holds for as long as it lives, unless one does."""
        return try_lock(self.root / "lock")

    def _read(self, name: str, kind: type[_R]) -> _R | None:
        try:
            return kind.model_validate_json((self.root / name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None


def grants_folder(home: Home, remote: bool) -> Path:
    return home.run / ("node-grants" if remote else "grants")


def grants_in(folder: Path) -> dict[int, GrantFolder]:
    return {int(path.name): GrantFolder(path) for path in folder.glob("*") if path.name.isdecimal()}


def marks_in(home: Home) -> set[int]:
    folders = [each for remote in (False, True) for each in grants_in(grants_folder(home, remote)).values()]
    return {order.mark for folder in folders if (order := folder.order())}


def jobs_home(home: Home, remote: bool) -> Home:
    """A worker deletes its copies, so they lie apart from the store even if it is given the head's home."""
    return Home(home.service("node")) if remote else home


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()

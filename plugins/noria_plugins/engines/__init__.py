"""An engine says how a shard's command is run. The keeper starts it, watches it and ends it."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from noria_core.home import Home
from noria_core.jobs.folders import JobFolder, ShardFolder
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.nodes.records import Launch
from noria_core.nodes.vendors import Exposure
from noria_core.sandbox.hosts import Command

__all__ = ["Command", "Engine", "Run"]


@dataclass(frozen=True)
class Run:
    """One run of one shard, on this node."""

    launch: Launch
    home: Home
    workspace: Path
    job: JobFolder
    datasets: Mapping[str, Path]
    scratch: Path
    """An empty folder that counts as the shard's disk, and is removed after the run."""
    variables: Mapping[str, str]
    """What the job must see, whatever the engine."""
    gpus: Exposure
    held: ExitStack
    """Closed after the run."""
    step: Callable[[str, Command], tuple[int, str]]
    """Say what is being done, and run a command within the slot. Gives its status and its last output."""

    @property
    def files(self) -> ShardFolder:
        return self.job.shard(self.launch.number)

    @property
    def marks(self) -> Mapping[str, str]:
        return {SHARD_VARIABLE: str(self.files.root)}

    @property
    def checkpoint(self) -> Path:
        return self.job.checkpoint(0 if self.launch.gathering else self.launch.number)

    @property
    def owns_checkpoint(self) -> bool:
        return self.launch.gathering is None or self.launch.number == 0


class Engine(Protocol):
    def problem(self) -> str | None:
        """Why it cannot work on this machine, if it cannot."""

    def prepare(self, run: Run) -> Command:
        """It may take long, and is interrupted by an exception when the shard is stopped."""

    def clean(self, run: Run) -> None:
        """Called once the keeper has killed every process, perhaps twice, and even without `prepare`."""

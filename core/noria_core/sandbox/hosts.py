"""A command for a sandbox, and whoever starts it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from noria_core.home import Home

HOME = "/tmp/home"


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    variables: Mapping[str, str]
    folder: Path
    wrappers: tuple[str, ...] = ()
    """The names of processes that only wrap the job. They get no SIGTERM, and give a signal as 128 + n."""
    descriptors: tuple[int, ...] = ()
    """Open files that the command inherits."""


class Host(Protocol):
    """Whoever starts sandboxes: a shard's keeper, or any process with a guest."""

    @property
    def home(self) -> Home: ...

    @property
    def scratch(self) -> Path: ...

    @property
    def held(self) -> ExitStack: ...

    @property
    def marks(self) -> Mapping[str, str]:
        """Variables by which the host knows its wrappers."""

    @property
    def step(self) -> Callable[[str, Command], tuple[int, str]]:
        """Say what is being done, and run a command. Gives its status and its last output."""


def temporary_folder(host: Host, name: str) -> Path:
    """What a process sees as /tmp. It is on the disk, where it counts towards a shard's share."""
    folder = host.scratch / name
    (folder / "home").mkdir(parents=True, exist_ok=True)
    return folder

"""What supervisor runs. Standard library only, because the launcher reads it at every start."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from noria_core.files import write_atomically
from noria_core.home import Home

STOP_SECONDS = 10


@dataclass(frozen=True)
class Setup:
    """Work that comes before a program, such as a migration. It runs until it has once finished."""

    title: str
    commands: list[list[str]]
    environment: dict[str, str]
    stamp: str
    """The file that holds `version` once the work is done."""
    version: str

    def is_done(self) -> bool:
        stamp = Path(self.stamp)
        return stamp.exists() and stamp.read_text(encoding="utf-8") == self.version


@dataclass(frozen=True)
class Program:
    """One process that supervisor keeps alive. A service has one, or in Airflow's case four."""

    name: str
    service: str
    command: list[str]
    environment: dict[str, str]
    folder: str
    setups: tuple[Setup, ...] = ()
    stop_seconds: int = STOP_SECONDS
    """How long it may take to stop before it is killed."""

    def pending_setup(self) -> Setup | None:
        return next((setup for setup in self.setups if not setup.is_done()), None)


def save_programs(home: Home, programs: list[Program]) -> None:
    """The environments hold secrets, which is why they are here and not on a command line."""
    write_atomically(_file(home), json.dumps([asdict(program) for program in programs], indent=2))


def load_programs(home: Home) -> list[Program]:
    return [
        Program(**fields | {"setups": tuple(Setup(**setup) for setup in fields["setups"])})
        for fields in json.loads(_file(home).read_bytes())
    ]


def _file(home: Home) -> Path:
    return home.run / "programs.json"

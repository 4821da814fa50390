"""What an importer is given, and what it does."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from noria_components.importing.records import ImportOptions, ServedAs, SourceRun
from noria_components.runtime.rows import Rows
from noria_components.tables.schema import Column
from noria_core.environments.records import Environment


@dataclass(frozen=True)
class Found:
    path: Path  # The file or folder to load: the source itself, or something in it.
    runs_code: bool = False


@dataclass(frozen=True)
class Request:
    path: Path  # As `find` gave it.
    name: str  # The source's, safe to print. Every refusal names it.
    options: ImportOptions
    out: Path  # The model folder to write. It is a draft, which a refusal discards.
    scratch: Path
    rows: Rows = ()  # The user's, without the target. Empty if there is no data.
    columns: tuple[Column, ...] = ()  # Of those rows, in the data's order.
    environment: Environment | None = None  # The one that the user named, in place of the importer's own.
    files: tuple[Path, ...] = ()  # All that the source holds. Nothing else beside `path` came with it.

    def beside(self, pattern: str) -> list[Path]:
        """The source's files in the same folder as `path`, whose names fit."""
        return [file for file in self.files if file.parent == self.path.parent and file.match(pattern)]


@dataclass(frozen=True)
class Converted:
    framework: str
    served_as: ServedAs
    source: SourceRun | None = None
    rows: Rows = ()  # Those that `source` answered: the request's, or else made-up ones.
    warnings: tuple[str, ...] = ()


class Importer(Protocol):
    """Registered under the entry point group `noria.importers`. Its module imports its framework late."""

    def find(self, source: Path) -> Found | None:
        """Whether this file or folder is its own. It loads nothing, and also claims its damaged files."""

    def convert(self, request: Request) -> Converted:
        """Write the model folder, or raise `Refusal`. The caller proves the folder against `source`."""

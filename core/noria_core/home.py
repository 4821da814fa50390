"""The home folder: where everything in it lies, and which release may open it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.names import DEFAULT_WORKSPACE

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def settings_file(self) -> Path:
        return self.root / "settings.toml"

    @property
    def secrets_file(self) -> Path:
        return self.root / "secrets.json"

    @property
    def database_file(self) -> Path:
        return self.root / "noria.db"

    @property
    def node_file(self) -> Path:
        """Only a machine that has joined another installation has one."""
        return self.root / "node.json"

    @property
    def site_file(self) -> Path:
        """Only a remote site has one: a gateway that follows another installation."""
        return self.root / "site.json"

    @property
    def dags(self) -> Path:
        """Users' own DAG files."""
        return self.root / "dags"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def run(self) -> Path:
        """Locks, process ids and generated configuration: nothing here needs a backup."""
        return self.root / "run"

    @property
    def environments(self) -> Path:
        """Built again when they are missing, from their pins."""
        return self.root / "environments"

    @property
    def upgrade(self) -> Path:
        """It exists only until an upgrade has ended or been undone, and holds the databases from before."""
        return self.root / "upgrade"

    def service(self, name: str) -> Path:
        """The folder that one service keeps its own state in."""
        return self.root / name

    def workspace(self, name: str) -> Path:
        return self.root / "workspaces" / name

    def features(self, workspace: str) -> Path:
        """The stores of a workspace's feature sets, which the gateway reads."""
        return self.workspace(workspace) / "features"

    def shelves(self, workspace: str) -> Path:
        """The entries that its models answer from, which the gateway's lanes read and write."""
        return self.workspace(workspace) / "shelves"

    def workspaces(self) -> list[str]:
        """Read from the folders, so that parsing a DAG needs no database."""
        return sorted({DEFAULT_WORKSPACE, *(folder.name for folder in self.root.glob("workspaces/[!.]*"))})

    def check_format(self) -> None:
        """Refuse a folder that a newer release wrote, without touching it."""
        if not self._marker.exists():
            return
        found = json.loads(self._marker.read_text(encoding="utf-8"))["format"]
        if found > FORMAT_VERSION:
            raise Refusal(
                f"{self.root} was written by a newer release of Noria (format {found}; this release reads "
                f"up to {FORMAT_VERSION}). Upgrade Noria, or set NORIA_HOME to another folder."
            )

    def create(self) -> None:
        """Make the folder, for its owner alone, unless it is already there."""
        self.check_format()
        if not self._marker.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            self.root.chmod(0o700)
            write_atomically(self._marker, json.dumps({"format": FORMAT_VERSION}))
        self.run.mkdir(exist_ok=True)

    @property
    def _marker(self) -> Path:
        return self.root / "noria.json"


def current_home() -> Home:
    return Home(Path(os.environ.get("NORIA_HOME") or user_data_path("noria")).expanduser().resolve())

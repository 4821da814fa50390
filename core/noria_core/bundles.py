"""The bundle that this Noria was installed from. It stands in for the package index and the hub."""

import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Bundle:
    root: Path

    @property
    def manifest(self) -> Path:
        return self.root / "bundle.json"

    @property
    def weights(self) -> Path:
        """Holds OWNER/REPOSITORY/FILE, as the hub names them."""
        return self.root / "weights"

    def wheels(self, environment: str) -> Path:
        return self.root / "wheels" / environment

    def wheel_links(self) -> list[str]:
        """As URLs, because installers split their lists at spaces and commas."""
        return [folder.as_uri() for folder in sorted(self.root.glob("wheels/*/"))]


def installed_bundle() -> Bundle | None:
    """Its installer leaves a link in the virtual environment, so every process finds it with no setting."""
    link = Path(sys.prefix, "bundle")
    return Bundle(link.resolve()) if link.is_symlink() else None

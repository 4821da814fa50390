"""The stores that a home holds itself: finding them, and setting them aside once they are copied."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from noria_core.settings import Settings
from noria_core.stores import ARTIFACTS, databases


def artifacts_folder(settings: Settings) -> Path:
    return settings.paths.root / ARTIFACTS


def artifact_files(settings: Settings) -> dict[str, Path]:
    folder = artifacts_folder(settings)
    return {str(file.relative_to(folder)): file for file in _files_in(folder)}


def has_artifacts(settings: Settings) -> bool:
    return any(_files_in(artifacts_folder(settings)))


def set_aside(settings: Settings, folder: Path) -> None:
    """What `settings` keep elsewhere. With Noria's database, which goes first, the move is made."""
    paths: list[Path] = []
    if settings.database_url:
        for database in databases(settings.model_copy(update={"database_url": None})):
            paths += [*sorted(database.file.parent.glob(f"{database.file.name}*")), database.stamp]
    if settings.storage:
        paths.append(artifacts_folder(settings))
    for path in filter(Path.exists, paths):
        kept = folder / path.relative_to(settings.paths.root)
        kept.parent.mkdir(parents=True, exist_ok=True)
        # A tool's folder may be a link to another disk.
        shutil.move(path, kept)


def _files_in(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder, followlinks=True) for name in names)

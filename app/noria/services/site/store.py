"""The model folders that a site holds. Each file has matched its checksum before it gets its name."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.files import sha256_of
from noria_core.gateway.releases import ReleasedFile
from noria_core.home import Home

Files = dict[str, ReleasedFile]
Download = Callable[[str, Path, int], None]
"""Takes a file's name, where to write it, and its size."""


def models_folder(home: Home) -> Path:
    return home.service("gateway") / "models"


class Store:
    """The versions of one listing."""

    def __init__(self, home: Home, name: str) -> None:
        self._root = models_folder(home) / name
        # Spares hashing a file at every poll, for as long as its size and time stay as they are.
        self._digests: dict[tuple[Path, int, int], str] = {}

    def folder_of(self, number: int, files: Files) -> Path:
        """Other weights under the same number get another folder."""
        content = repr(sorted((name, file.sha256) for name, file in files.items()))
        return self._root / f"{number}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"

    def fill(self, folder: Path, files: Files, download: Download) -> bool:
        """Fetch what is missing or damaged. False if nothing was."""
        lacking = {name: file for name, file in files.items() if self._digest(folder / name) != file.sha256}
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in lacking.items():
            part = folder / f".{name}.part"
            if not self._reuse(file, part):
                download(name, part, file.size)
            if sha256_of(part) != file.sha256:
                part.unlink()
                raise NoriaError(f"{name} does not match its checksum, so it was thrown away.")
            part.replace(folder / name)
            self._digest(folder / name)
        return bool(lacking)

    def keep_only(self, folders: Collection[Path]) -> None:
        for folder in self._root.glob("*"):
            if folder not in folders:
                shutil.rmtree(folder)
        self._digests = {mark: digest for mark, digest in self._digests.items() if mark[0].parent in folders}

    def _reuse(self, file: ReleasedFile, part: Path) -> bool:
        """Versions often share their largest file, a pretrained encoder."""
        for (path, _, _), digest in list(self._digests.items()):
            if digest == file.sha256 == self._digest(path):
                part.unlink(missing_ok=True)
                with suppress(OSError):
                    os.link(path, part)
                    return True
        return False

    def _digest(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        mark = (path, path.stat().st_size, path.stat().st_mtime_ns)
        if mark not in self._digests:
            self._digests[mark] = sha256_of(path)
        return self._digests[mark]

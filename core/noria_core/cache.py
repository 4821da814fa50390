"""Folders that are made once on a node and shared by its processes: datasets and environments."""

import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from noria_core.locks import lock, try_lock
from noria_core.removal import remove

UNUSED_S = 7 * 24 * 3600


@contextmanager
def cached(folder: Path, make: Callable[[], None]) -> Iterator[None]:
    """`make` fills the folder, unless it is whole already. It stays for as long as the block lasts."""
    ready = _beside(folder, "ready")
    with lock(_beside(folder, "used"), fcntl.LOCK_SH):
        with lock(_beside(folder, "making")):
            if not (ready.exists() and folder.exists()):
                remove(ready, folder)
                folder.mkdir()
                make()
                # Or a power cut could leave the mark without the files.
                os.sync()
            ready.touch()
        yield
        ready.touch()


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """An empty folder for as long as the block lasts. If the process is killed, the next one removes it."""
    sweep(parent)
    folder = parent / os.urandom(8).hex()
    with lock(_beside(folder, "used"), fcntl.LOCK_SH):
        try:
            folder.mkdir(0o700)
            yield folder
        finally:
            remove(folder, _beside(folder, "used"))


def keep(folder: Path, holder: Path) -> None:
    """No sweep removes `folder` while `holder` exists."""
    link = _beside(folder, "kept") / hashlib.sha256(bytes(holder)).hexdigest()[:20]
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(holder)


def sweep(parent: Path) -> None:
    """Remove what is half made, and what nothing has used for a week, unless it is kept."""
    for folder in unused(parent):
        drop(folder)


def unused(parent: Path) -> Iterator[Path]:
    """Nobody can begin to use one until the next is asked for."""
    for folder in parent.glob("[!.]*"):
        if held := try_lock(_beside(folder, "used")):
            with held:
                if not _beside(folder, "ready").exists() or _is_abandoned(folder):
                    yield folder


def drop(folder: Path) -> None:
    remove(_beside(folder, "ready"), folder)


def _is_abandoned(folder: Path) -> bool:
    unused_s = time.time() - _beside(folder, "ready").stat().st_mtime
    return unused_s > UNUSED_S and not any(link.exists() for link in _beside(folder, "kept").glob("*"))


def _beside(folder: Path, name: str) -> Path:
    return folder.parent / ".cache" / f"{folder.name}.{name}"

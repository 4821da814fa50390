"""Folders that are made once on a node and shared by its shards: datasets and environments."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from noria_plugins.nodes.removal import remove
from noria_plugins.nodes.state import lock, try_lock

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


def sweep(parent: Path) -> None:
    """Remove what is half made, and what no shard has used for a week."""
    for folder in parent.glob("[!.]*"):
        if held := try_lock(_beside(folder, "used")):
            with held:
                ready = _beside(folder, "ready")
                if not ready.exists() or time.time() - ready.stat().st_mtime > UNUSED_S:
                    remove(ready, folder)


def _beside(folder: Path, name: str) -> Path:
    return folder.parent / ".cache" / f"{folder.name}.{name}"

"""Locks on files, which end with the process that holds them."""

import fcntl
from pathlib import Path
from typing import IO


def lock(path: Path, how: int = fcntl.LOCK_EX) -> IO[bytes]:
    """Held until the file is closed. Unlike filelock's, it can be shared, and handed to a child."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("ab")
    try:
        fcntl.flock(file, how)
    except BaseException:
        file.close()
        raise
    return file


def try_lock(path: Path) -> IO[bytes] | None:
    try:
        return lock(path, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return None

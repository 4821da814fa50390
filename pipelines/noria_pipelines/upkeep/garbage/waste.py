"""A piece of garbage with the way to free it, and the measuring of folders."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from noria_core.errors import NoriaError
from noria_core.removal import remove


@dataclass(frozen=True)
class Waste:
    kind: str
    name: Path | str
    bytes: int
    free: Callable[[], object]


def idle(kind: str, paths: Iterable[Path], since: float) -> Iterator[Waste]:
    """Those in which nothing has been written since that time."""
    for path in sorted(paths):
        size, written = measure(path)
        if written is not None and written < since:
            yield Waste(kind, path, size, partial(_remove, path))


def measure(path: Path) -> tuple[int, float | None]:
    """The bytes that removing it frees, and when it was last written to. No link is followed."""
    # Not recursive, because a job can nest folders deeper than Python's stack.
    size, left = 0, [str(path)]
    written: float | None = None
    while left:
        with suppress(OSError):
            found = os.lstat(name := left.pop())
            written = max(written or 0.0, found.st_mtime)
            if stat.S_ISDIR(found.st_mode):
                left += [entry.path for entry in os.scandir(name)]
            elif found.st_nlink == 1:
                size += found.st_size
    return size, written


def _remove(path: Path) -> None:
    remove(path)
    if os.path.lexists(path):
        raise NoriaError("it cannot be removed. Check who owns it.")

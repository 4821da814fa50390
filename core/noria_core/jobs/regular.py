"""Reading what a job wrote. Standard library only.

A job may leave links and pipes, and swap things while they are read. Only regular files are opened.
"""

import errno
import io
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from noria_core.errors import NoriaError, TooLarge

DEEPEST = 100
_CAREFULLY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
# Gone, or no longer what it was listed as.
_SWAPPED = (errno.ENOENT, errno.ELOOP, errno.ENOTDIR, errno.ENXIO, errno.EACCES)


class Changed(NoriaError):
    """A folder was written to while it was read."""


def open_regular(path: Path | str, folder: int | None = None) -> io.BufferedReader | None:
    """None unless the last part of `path` is a regular file."""
    if (descriptor := _open(path, _CAREFULLY, folder)) is None:
        return None
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        return os.fdopen(descriptor, "rb")
    os.close(descriptor)
    return None


def read_regular(path: Path, most: int) -> bytes | None:
    if (file := open_regular(path)) is None:
        return None
    with file:
        return file.read(most)


def regular_files(folder: Path) -> Iterator[tuple[str, io.BufferedReader]]:
    """Each file's relative name, and the file, open until the next. A folder that is a link holds none."""
    return _below(folder, None, "")


def _below(name: Path | str, parent: int | None, prefix: str) -> Iterator[tuple[str, io.BufferedReader]]:
    # Before Python 3.12.1, os.fwalk blocks on a folder that has been swapped for a pipe.
    if prefix.count("/") > DEEPEST:
        raise TooLarge(f"A job's folders are nested more than {DEEPEST} deep.")
    if (folder := _open(name, _CAREFULLY | os.O_DIRECTORY, parent)) is None:
        return
    try:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                yield from _below(entry.name, folder, f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False) and (file := open_regular(entry.name, folder)):
                with file:
                    yield prefix + entry.name, file
    finally:
        os.close(folder)


def _open(path: Path | str, flags: int, folder: int | None) -> int | None:
    try:
        return os.open(path, flags, dir_fd=folder)
    except OSError as error:
        if error.errno in _SWAPPED:
            return None
        raise


def link_files(folder: Path, into: Path) -> None:
    """Hard links, which keep the regular files whatever the job then removes."""
    for name, file in regular_files(folder):
        link_file(file, into / name)


def link_file(file: BinaryIO, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        # By its descriptor, since its name may lead elsewhere by now. With a dir_fd, Python calls linkat.
        os.link(f"/proc/self/fd/{file.fileno()}", target, src_dir_fd=file.fileno(), follow_symlinks=True)
    except FileNotFoundError as error:
        raise Changed(f"{target.name} was removed while it was read.") from error


def flat_sizes(folder: Path) -> dict[str, int]:
    """Of the regular files directly in a folder, the oldest first. Drafts begin with a dot."""
    found = []
    for entry in os.scandir(folder) if folder.is_dir() else ():
        with suppress(FileNotFoundError):
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISREG(status.st_mode) and is_flat_name(entry.name):
                found.append((status.st_mtime_ns, entry.name, status.st_size))
    return {name: size for _, name, size in sorted(found)}


def is_flat_name(name: str) -> bool:
    return name.isprintable() and "/" not in name and name[:1] != "." and 0 < len(name.encode()) < 256


def flush(folder: Path) -> None:
    for _, file in regular_files(folder):
        os.fsync(file.fileno())

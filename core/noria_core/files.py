"""Writes that leave the whole new content or the old one, and checksums. Standard library only."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def write_atomically(path: Path, text: str) -> None:
    """Replace `path` in one step. The file is readable by its owner alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` in one step, if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        if not _swapped(draft, target):
            # There is nothing to swap with, or the file system cannot swap, as NFS cannot.
            if os.path.lexists(target):
                target.rename(Path(scratch, "replaced"))
            draft.rename(target)


def _swapped(one: Path, other: Path) -> bool:
    # A job's script imports this module, and its Python may have been built without ctypes.
    import ctypes

    return not ctypes.CDLL(None).renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE)


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """As `staged_folder`, for a file with one writer. The next overwrites what a killed one left."""
    draft = target.with_name(f".{target.name}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """A file's content, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

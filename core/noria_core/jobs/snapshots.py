"""A checkpoint folder as it was at one moment, though its job goes on saving. Standard library only."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, BinaryIO

from noria_core.jobs.regular import Changed, link_file, regular_files
from noria_core.jobs.transfer import pack

_TRIES = 3
_DRAFT = ".draft-"


def snapshot(folder: Path) -> IO[bytes]:
    """Packed, in a temporary file. Only a file that is rewritten in place can make it raise `Changed`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(_TRIES):
        with suppress(Changed), tempfile.TemporaryDirectory(dir=folder.parent, prefix=".snapshot.") as links:
            return _pack_links(folder, Path(links))
    raise Changed("The checkpoint kept changing while it was read.")


def _pack_links(folder: Path, links: Path) -> IO[bytes]:
    """Linking takes a moment, however long packing takes, and keeps files that the job then removes."""
    before = _signature(folder)
    for name, file in _finished(folder):
        link_file(file, links / name)
    if _signature(folder) != before:
        raise Changed
    with ExitStack() as on_failure:
        spool = on_failure.enter_context(tempfile.TemporaryFile(dir=folder.parent))
        spool.writelines(pack(links))
        if _signature(links) != before:
            raise Changed
        on_failure.pop_all()
    spool.seek(0)
    return spool


def _finished(folder: Path) -> Iterator[tuple[str, BinaryIO]]:
    return ((name, file) for name, file in regular_files(folder) if not name.startswith(_DRAFT))


def _signature(folder: Path) -> list[tuple[str, int, int, int]]:
    found = ((name, os.fstat(file.fileno())) for name, file in _finished(folder))
    return [(name, status.st_ino, status.st_size, status.st_mtime_ns) for name, status in found]

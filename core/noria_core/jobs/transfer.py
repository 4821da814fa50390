"""Moves a job's folders as tar streams of their regular files. Standard library only."""

import io
import os
import shutil
import stat
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO

from noria_core.errors import Refusal
from noria_core.jobs.regular import DEEPEST, Changed, regular_files

CHUNK = 1 << 20
_END = bytes(2 * tarfile.BLOCKSIZE)


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK), b"")


def pack(folder: Path) -> Iterator[bytes]:
    """In pieces of about one size, however small the files are."""
    piece = bytearray()
    for name, file in regular_files(folder):
        for part in _member(name, file):
            piece += part
            if len(piece) >= CHUNK:
                yield bytes(piece)
                piece.clear()
    yield bytes(piece) + _END


def _member(name: str, file: BinaryIO) -> Iterator[bytes]:
    status, header = os.fstat(file.fileno()), tarfile.TarInfo(name)
    header.size, header.mode = status.st_size, 0o755 if status.st_mode & stat.S_IXUSR else 0o644
    yield header.tobuf()
    left = header.size
    while left:
        if not (part := file.read(min(left, CHUNK))):
            raise Changed(f"{name} shrank while it was read.")
        left -= len(part)
        yield part
    yield bytes(-header.size % tarfile.BLOCKSIZE)


def unpack(pieces: Iterable[bytes], folder: Path) -> None:
    """Into an empty folder. It writes no more than it reads."""
    stream = _Stream(iter(pieces))
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                _extract(archive, member, folder)
            stream.readall()
            # tarfile takes a stream that is cut between two files for a whole one.
            if stream.count < archive.offset + len(_END):
                raise tarfile.ReadError("it ends early")
    except (tarfile.TarError, FileExistsError, NotADirectoryError, ValueError) as error:
        raise Refusal(f"The archive is damaged: {error}.") from error


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    name = PurePosixPath(member.name)
    is_inside = not name.is_absolute() and ".." not in name.parts and 0 < len(name.parts) <= DEEPEST + 1
    if not is_inside or not member.isreg() or member.issparse():
        raise Refusal(f"An archive may hold only regular files below its folder, and not {member.name!r}.")
    target, source = folder / name, archive.extractfile(member)
    assert source
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as file:
        shutil.copyfileobj(source, file, CHUNK)
    target.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)


class _Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest, self.count = filter(None, pieces), memoryview(b""), 0

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self.count += size
        return size

"""The archive: a gzipped tar file of a manifest, `databases/` and `home/`. Every later release reads it."""

import gzip
import io
import os
import shutil
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO, Literal, cast

from pydantic import BaseModel, Field, ValidationError

from noria_core.errors import NotFound, Refusal
from noria_core.records import Record
from noria_core.settings import Service

FORMAT_VERSION = 1
SUFFIX = ".tar.gz"
DATABASES, HOME = "databases", "home"
_MANIFEST = "noria-backup.json"
_BLOCK = 1 << 20
_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)


class _Versioned(BaseModel):
    format: int


class Manifest(Record):
    format: int = FORMAT_VERSION
    release: str = Field(description="The one that wrote the archive. The stores may be an earlier one's.")
    made_at: datetime
    engine: Literal["sqlite", "postgresql"]
    databases: dict[Service, str | None] = Field(description="Each with what it was last migrated for.")
    files: int
    size: int = Field(description="Of those files, in bytes. One with several names counts once.")


@dataclass(frozen=True)
class Outside:
    """A file that is not on this machine."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def measure(folder: Path, outside: list[Outside]) -> tuple[int, int]:
    """The manifest's `files` and `size`."""
    files, size = len(outside), sum(one.size for one in outside)
    for entry in _entries(folder):
        files, size = files + (not entry.isdir()), size + entry.size
    return files, size


def pack(stream: IO[bytes], manifest: Manifest, folder: Path, outside: Iterable[Outside] = ()) -> None:
    # Most bytes are compressed already, so a higher level would cost much time for little.
    with (
        gzip.GzipFile("", "wb", 1, stream) as zipped,
        tarfile.TarFile(mode="w", fileobj=zipped, copybufsize=_BLOCK) as packed,
    ):
        text, moment = manifest.model_dump_json(indent=2).encode(), manifest.made_at.timestamp()
        _add(packed, _header(_MANIFEST, len(text), moment), io.BytesIO(text))
        for entry in _entries(folder):
            if entry.isfile():
                with _Steady(folder / entry.name) as content:
                    _add(packed, entry, cast("IO[bytes]", content))
            else:
                _add(packed, entry, None)
        for one in outside:
            with one.open() as remote:
                _add(packed, _header(one.name, one.size, moment), remote)


def read_manifest(file: Path) -> Manifest:
    with _reading(file) as (manifest, _):
        return manifest


def unpack(file: Path, folder: Path) -> None:
    """Nothing lands outside `folder`, and no link leads out of it. The caller removes it after a refusal."""
    with _reading(file) as (manifest, packed):
        files = 0
        while entry := packed.next():
            _forget(packed)
            try:
                _extract(packed, entry, folder)
            except (ValueError, FileExistsError, FileNotFoundError, NotADirectoryError) as error:
                raise _damaged(file, f"{entry.name!r} does not belong in a backup") from error
            files += not entry.isdir()
        # gzip compares its checksum at the very end.
        while packed.fileobj and packed.fileobj.read(_BLOCK):
            pass
    if files != manifest.files:
        raise _damaged(file, f"it holds {files:,} files, and was made with {manifest.files:,}")


class _Steady(io.FileIO):
    """A running job may shorten its file after the header has named a size."""

    def read(self, size: int | None = -1, /) -> bytes:
        content = b""
        while size and len(content) < size and (more := super().read(size - len(content))):
            content += more
        return content.ljust(size or 0, b"\0")


def _entries(folder: Path) -> Iterator[tarfile.TarInfo]:
    first_names: dict[int, str] = {}
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in (*folders, *sorted(names)):
            found = os.lstat(path := f"{parent}/{name}")
            entry = _header(path.removeprefix(f"{folder}/"), found.st_size, found.st_mtime, found.st_mode)
            if stat.S_ISDIR(found.st_mode):
                entry.type, entry.size = tarfile.DIRTYPE, 0
            elif first := first_names.get(found.st_ino):
                entry.type, entry.size, entry.linkname = tarfile.LNKTYPE, 0, first
            # Every file has a name here and one in the home.
            elif found.st_nlink > 2:
                first_names[found.st_ino] = entry.name
            yield entry


def _header(name: str, size: int, moment: float, mode: int = 0o600) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mtime, entry.mode = size, int(moment), mode & 0o755
    return entry


def _add(packed: tarfile.TarFile, entry: tarfile.TarInfo, content: IO[bytes] | None) -> None:
    packed.addfile(entry, content)
    _forget(packed)


def _forget(packed: tarfile.TarFile) -> None:
    """tarfile keeps every header, which is a gigabyte for a few million files."""
    vars(packed)["members"].clear()


@contextmanager
def _reading(file: Path) -> Iterator[tuple[Manifest, tarfile.TarFile]]:
    if not file.is_file():
        raise NotFound(f"{file} is not a file. Name an archive that `noria backup` wrote.")
    foreign = Refusal(f"{file} is not a backup of Noria. Give the file as `noria backup` wrote it.")
    with gzip.open(file) as stream:
        try:
            packed = tarfile.TarFile(fileobj=stream)
            first = packed.next()
            if not (first and first.name == _MANIFEST and first.isfile() and first.size < _BLOCK):
                raise foreign
            manifest = _manifest(file, cast("IO[bytes]", packed.extractfile(first)).read())
        except (tarfile.TarError, gzip.BadGzipFile, ValidationError) as error:
            raise foreign from error
        except _DAMAGE as error:
            raise _damaged(file, str(error)) from error
        try:
            yield manifest, packed
        except _DAMAGE as error:
            raise _damaged(file, str(error)) from error


def _manifest(file: Path, text: bytes) -> Manifest:
    if (found := _Versioned.model_validate_json(text).format) > FORMAT_VERSION:
        raise Refusal(
            f"{file} was written by a newer release of Noria (format {found}; this release reads up to "
            f"{FORMAT_VERSION}). Upgrade Noria."
        )
    return Manifest.model_validate_json(text)


def _extract(packed: tarfile.TarFile, entry: tarfile.TarInfo, folder: Path) -> None:
    target = _place(folder, entry.name)
    target.parent.mkdir(0o700, parents=True, exist_ok=True)
    if entry.isdir():
        target.mkdir(0o700, exist_ok=True)
    elif entry.islnk() and (first := _place(folder, entry.linkname)).is_file():
        target.hardlink_to(first)
    elif entry.type == tarfile.REGTYPE and not entry.issparse():
        with target.open("xb") as out:
            shutil.copyfileobj(cast("IO[bytes]", packed.extractfile(entry)), out, _BLOCK)
        target.chmod(entry.mode & 0o755 | stat.S_IRUSR)
        os.utime(target, (entry.mtime, entry.mtime))
    else:
        raise ValueError(entry.type)


def _place(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if not parts or parts[0] not in (DATABASES, HOME) or ".." in parts:
        raise ValueError(name)
    return folder.joinpath(*parts)


def _damaged(file: Path, why: str) -> Refusal:
    return Refusal(f"{file} is damaged ({why}). Nothing was restored. Copy it again, or take another backup.")

"""Unpacking zip and tar files. Nothing lands outside the folder, and nothing expands without bound."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from noria_components.tables.wording import printable, quoted
from noria_core.errors import Refusal, TooLarge

MAX_ENTRIES = 200_000
# Text packs about ten to one. Past this ratio and this size, an archive was made to fill a disk.
MAX_RATIO = 200
_ALWAYS_ALLOWED_BYTES = 50_000_000
_BLOCK = 1 << 20
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_LITTER = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, UnicodeDecodeError)

# A name, and its bytes or, for a link or a device, None.
_Entry = tuple[str, IO[bytes] | None]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_SUFFIXES)) and path.is_file()


def unpack(archive: Path, folder: Path, most_bytes: int) -> None:
    """Write the archive's files below `folder`. The caller removes it after a refusal."""
    name = printable(archive.name)
    limit = min(most_bytes, max(_ALWAYS_ALLOWED_BYTES, MAX_RATIO * archive.stat().st_size))
    entries = _zip_entries(archive, limit) if archive.suffix.lower() == ".zip" else _tar_entries(archive)
    written = 0
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for count, (inside, content) in enumerate(entries, 1):
            path = PurePosixPath(inside.replace("\\", "/"))
            if content is None or path.is_absolute() or ".." in path.parts:
                raise Refusal(f"{name} holds {quoted(inside)}, which is a link or leads out of the archive.")
            if not _is_litter(inside):
                written += _write(content, folder / path, limit - written)
            _require_within(name, count, written, limit)
    except FileExistsError as cause:
        raise Refusal(f"{name} holds two files under one name.") from cause
    # zipfile raises the last two for a password and for a compression method that it lacks.
    except (*_DAMAGE, OSError, RuntimeError, NotImplementedError) as cause:
        why = getattr(cause, "strerror", None) or cause
        raise Refusal(f"{name} cannot be unpacked ({why}). Pack it again, with no password.") from cause


def _require_within(name: str, files: int, size: int, limit: int) -> None:
    if files > MAX_ENTRIES:
        raise TooLarge(f"{name} holds more than {MAX_ENTRIES:,} files, which is the limit.")
    if size > limit:
        raise TooLarge(f"{name} unpacks to more than {limit / 1e6:,.0f} MB, which is the limit for it.")


def _is_litter(inside: str) -> bool:
    return any(part in _LITTER for part in inside.lower().replace("\\", "/").split("/"))


def _write(content: IO[bytes], file: Path, enough: int) -> int:
    """Counts what comes out, because the sizes that an archive declares can lie."""
    file.parent.mkdir(parents=True, exist_ok=True)
    size = 0
    with content, file.open("xb") as out:
        while size <= enough and (block := content.read(_BLOCK)):
            size += out.write(block)
    return size


def _zip_entries(archive: Path, limit: int) -> Iterator[_Entry]:
    """Its index shows most that are past a limit, before anything is written."""
    with zipfile.ZipFile(archive) as packed:
        files = [entry for entry in packed.infolist() if not entry.is_dir()]
        size = sum(entry.file_size for entry in files if not _is_litter(entry.filename))
        _require_within(printable(archive.name), len(files), size, limit)
        for entry in files:
            yield entry.filename, None if stat.S_ISLNK(entry.external_attr >> 16) else packed.open(entry)


def _tar_entries(archive: Path) -> Iterator[_Entry]:
    with tarfile.open(archive) as packed:
        for count, entry in enumerate(packed):
            if not entry.isdir() or count > MAX_ENTRIES:
                yield entry.name, packed.extractfile(entry) if entry.isfile() else None

"""The files behind a path: one file, or the parts of a warehouse export."""

import gzip
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from noria_components.tables import limits
from noria_components.tables.wording import printable
from noria_core.errors import Refusal

_LITTER_NAMES = ("thumbs.db", "desktop.ini", "manifest")
_LITTER_STARTS = (".", "_", "~$", "readme")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Source:
    """One file. `partition` holds the columns that folders such as `country=DE` stand for."""

    path: Path
    name: str
    partition: dict[str, str] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def packed(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def open(self) -> IO[bytes]:
        return cast("IO[bytes]", gzip.open(self.path)) if self.packed else self.path.open("rb")


def find_sources(path: Path, name: str, most_bytes: int | None = None) -> list[Source]:
    """The files to read, in order, once their unpacked size is known to be within the limit."""
    if path.is_dir():
        sources = _parts(path, name)
    elif path.is_file():
        sources = [Source(path, name)]
    elif path.exists():
        raise Refusal(f"{printable(str(path))} is not a regular file. Save the data to a file first.")
    else:
        raise Refusal(f"{printable(str(path))} does not exist. Name a table file, or a folder of part files.")
    filled, total = [], 0
    for source in sources:
        size = _unpacked_size(source, (most_bytes or limits.MAX_BYTES) - total)
        total += size
        limits.require_size(name, total, most_bytes)
        if size:
            filled.append(source)
    if not filled:
        raise Refusal(f"{name} is empty: it has no header and no rows.")
    return filled


def _parts(folder: Path, name: str) -> list[Source]:
    found = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return [
        Source(folder / file, f"{name}/{printable(str(file))}", partition_of(file))
        for file in found
        if not any(map(is_litter, file.parts)) and file.suffix != ".crc"
    ]


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER_NAMES or name.lower().startswith(_LITTER_STARTS)


def partition_of(file: Path) -> dict[str, str]:
    pairs = (folder.split("=", 1) for folder in file.parts[:-1] if "=" in folder)
    return {unquote(key): "" if value == _NULL_PARTITION else unquote(value) for key, value in pairs}


def _unpacked_size(source: Source, enough: int) -> int:
    """A gzip file's own size field wraps at 4 GB, so unpack it, and stop once past `enough`."""
    if not source.packed:
        return source.path.stat().st_size
    size = 0
    try:
        with source.open() as file:
            while size <= enough and (block := file.read(1 << 22)):
                size += len(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
        raise Refusal(f"{source.name} is not a whole gzip file ({cause}). Export it again.") from cause
    return size

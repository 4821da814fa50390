"""Looks at the files of a source without loading any."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from noria_components.tables.wording import listed, printable
from noria_core.errors import Refusal


def files_in(source: Path) -> list[Path]:
    """The file itself, or a folder's files at any depth. Hidden ones are left out."""
    if not source.is_dir():
        return [source]
    inside = (file for file in source.rglob("*") if file.is_file())
    return sorted(
        file for file in inside if not any(part[0] == "." for part in file.relative_to(source).parts)
    )


def only_file(source: Path, fits: Callable[[Path], bool]) -> Path | None:
    found = [file for file in files_in(source) if fits(file)]
    if len(found) > 1:
        names = listed([str(file.relative_to(source)) for file in found])
        raise Refusal(f"{printable(source.name)} holds several models: {names}. Import one at a time.")
    return found[0] if found else None


def suffix_of(file: Path) -> str:
    return file.suffix.lower()


def start_of(file: Path, length: int) -> bytes:
    with file.open("rb") as stream:
        return stream.read(length)


def names_in(file: Path) -> list[str]:
    """The entries of a zip file, which many formats are. Any other file has none."""
    if start_of(file, 4) != b"PK\3\4":
        return []
    try:
        with zipfile.ZipFile(file) as packed:
            return packed.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []

"""The files of an archive, a folder or a single file, by their names inside it."""

import os
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from noria_components.archives import MAX_ENTRIES, is_archive, unpack
from noria_components.labels.media import is_litter
from noria_components.tables.wording import printable
from noria_core.errors import Refusal, TooLarge


def list_files(source: Path, name: str, scratch: Path, most_bytes: int) -> dict[str, Path]:
    if is_archive(source):
        scratch.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        unpack(source, folder, most_bytes)
        source = folder
    elif not source.is_dir() and not source.is_file():
        raise Refusal(f"{printable(str(source))} is not a file or a folder. Name a zip, a folder or a file.")
    files, size = {}, 0
    for inside, path in _walk(source) if source.is_dir() else [(source.name, source.resolve())]:
        # macOS writes an accented letter as two characters.
        files[unicodedata.normalize("NFC", inside)] = path
        size += path.lstat().st_size
        if len(files) > MAX_ENTRIES or size > most_bytes:
            raise TooLarge(
                f"{name} holds more than {MAX_ENTRIES:,} files or {most_bytes / 1e6:,g} MB, which are "
                "the limits. Split it into several uploads."
            )
    return dict(sorted(files.items()))


def _walk(root: Path) -> Iterator[tuple[str, Path]]:
    for folder, folders, names in os.walk(root):
        folders[:] = [one for one in folders if not is_litter(one)]
        links = [one for one in folders if Path(folder, one).is_symlink()]
        for path in (Path(folder, one) for one in (*names, *links) if not is_litter(one)):
            yield path.relative_to(root).as_posix(), path


def unwrapped(files: dict[str, Path]) -> tuple[str, dict[str, Path]]:
    """The folders that hold everything, and the files by their names below them."""
    wrapper = os.path.commonpath([name.rpartition("/")[0] for name in files]) if files else ""
    return wrapper, {name.removeprefix(f"{wrapper}/"): path for name, path in files.items()}

"""Packing a script's folder, without what is hidden, ignored or an environment."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathspec import GitIgnoreSpec

from noria_core.errors import Refusal, TooLarge

MOST_BYTES = 1 << 30
MOST_FILES = 20_000
_ALWAYS_IGNORED = (".*", "__pycache__/", "node_modules/")
_IGNORE_FILES = (".gitignore", ".noriaignore")


@contextmanager
def packed(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Name the one that holds the script.")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            files = _within_limits(folder)
            with zipfile.ZipFile(
                archive := Path(scratch, "shipped-folder.zip"), "w", strict_timestamps=False
            ) as zipped:
                for file in files:
                    zipped.write(file, file.relative_to(folder))
        except OSError as error:
            raise Refusal(
                f"{error.filename} cannot be read: {error.strerror}. List it in .noriaignore."
            ) from error
        except UnicodeEncodeError as error:
            raise Refusal(f"The name {error.object!a} is not UTF-8. Rename the file.") from error
        yield archive


def _within_limits(folder: Path) -> list[Path]:
    files, size = [], 0
    for file in _files(folder):
        files.append(file)
        size += file.stat().st_size
        if size > MOST_BYTES or len(files) > MOST_FILES:
            raise TooLarge(
                f"{folder.absolute()} holds more than 1 GiB or {MOST_FILES:,} files. Push data as a dataset, "
                "and list what the job does not need in .noriaignore."
            )
    return files


def _files(folder: Path) -> Iterator[Path]:
    """A link to a file travels as that file. A link to a folder is left out."""
    lists = [
        file.read_text("utf-8-sig", "replace") for name in _IGNORE_FILES if (file := folder / name).is_file()
    ]
    ignored = GitIgnoreSpec.from_lines([*_ALWAYS_IGNORED, *"\n".join(lists).splitlines()])
    for root, folders, names in os.walk(folder, onerror=_raise):
        here = Path(root).relative_to(folder)
        folders[:] = sorted(
            name
            for name in folders
            if not ignored.match_file(f"{here / name}/") and not _is_environment(Path(root, name))
        )
        wanted = (Path(root, name) for name in sorted(names) if not ignored.match_file(here / name))
        yield from filter(Path.is_file, wanted)


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()


def _raise(error: OSError) -> None:
    raise error

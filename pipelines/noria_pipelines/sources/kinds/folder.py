"""A watched folder."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from noria_core.errors import Refusal
from noria_pipelines.sources.files import File, delivery_file, land_files
from noria_pipelines.sources.ledger import Ledger
from noria_pipelines.sources.records import Row

_TEXT = (".csv", ".tsv", ".psv", ".txt", ".jsonl", ".ndjson")
# A text that stops within a line is more likely to be half written, so it waits this many times as long.
_MID_LINE = 6


def pull(ledger: Ledger) -> None:
    root = Path(ledger.spec.address)
    if not (root.is_dir() and os.access(root, os.R_OK | os.X_OK)):
        raise Refusal(f"{root} is not a folder that Noria can read. Make it, or correct the address.")
    land_files(ledger, list(_files(root)), partial(_copy, root, ledger.spec.settle_s))


def send(ledger: Ledger, number: int, rows: list[Row]) -> None:
    name, content = delivery_file(ledger, number, rows)
    (folder := Path(ledger.spec.out)).mkdir(parents=True, exist_ok=True)
    with (draft := folder / f".{name}").open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / name)


def _files(root: Path) -> Iterator[File]:
    """Links are not followed: whoever may write here could otherwise have any file read."""
    for path in root.rglob("*"):
        with suppress(FileNotFoundError):
            if stat.S_ISREG((status := path.lstat()).st_mode):
                yield File(status.st_mtime, str(path.relative_to(root)), _stamp(status))


def _stamp(status: os.stat_result) -> str:
    """A copying tool may set the time of writing, but never the time of the last change."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _copy(root: Path, settle_s: int, file: File, local: Path) -> bool:
    try:
        with (root / file.path).open("rb") as content:
            status = os.fstat(content.fileno())
            last = os.pread(content.fileno(), 1, max(status.st_size - 1, 0))
            is_cut = file.path.lower().endswith(_TEXT) and last not in b"\r\n"
            if settle_s and time.time() - status.st_ctime < settle_s * (_MID_LINE if is_cut else 1):
                return False
            with local.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            return _stamp(os.fstat(content.fileno())) == file.stamp
    except FileNotFoundError:
        return False
    except PermissionError:
        raise Refusal(f"{file.name} cannot be read. Give Noria's user permission to read it.") from None

"""Uploads: files that arrive in pieces, and can go on from where a connection broke."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import Field

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import Conflict, NotFound, Refusal, TooLarge
from noria_core.records import Record
from noria_pipelines.datasets.inbox import inbox_entry

_LIFE_S = 7 * 24 * 3600
_WHOLE, _PARTIAL = "files", "partial"


class ReceivedFile(Record):
    name: str
    received: int = Field(description="Bytes so far, which is the offset to go on from.")
    complete: bool


class Upload(Record):
    id: str
    files: tuple[ReceivedFile, ...] = ()


def most_bytes(context: Context) -> int:
    return int(context.settings.max_upload_gb * 1e9)


@needs(Permission.EDIT)
def begin(context: Context) -> Upload:
    """Make room for a new upload, and drop those that nobody has touched for a week."""
    for old in (context.folder / "uploads").glob("*"):
        if time.time() - old.stat().st_mtime > _LIFE_S:
            shutil.rmtree(old, ignore_errors=True)
    upload = secrets.token_hex(16)
    (context.folder / "uploads" / upload / _WHOLE).mkdir(parents=True)
    return Upload(id=upload)


def from_inbox(context: Context, name: str) -> str:
    """An upload that holds a copy of an inbox entry."""
    return holding(context, inbox_entry(context.folder, name), name)


def holding(context: Context, entry: Path, name: str) -> str:
    upload = begin(context).id
    copy = shutil.copytree if entry.is_dir() else shutil.copyfile
    copy(entry, _folder(context, upload) / _WHOLE / name)
    return upload


@needs(Permission.EDIT)
def describe(context: Context, upload: str) -> Upload:
    folder = _folder(context, upload)
    files = [
        ReceivedFile(
            name=str(file.relative_to(folder / part)), received=file.stat().st_size, complete=part == _WHOLE
        )
        for part in (_WHOLE, _PARTIAL)
        for file in sorted((folder / part).rglob("*"))
        if file.is_file()
    ]
    return Upload(id=upload, files=tuple(files))


@needs(Permission.EDIT)
@contextmanager
def receiving(
    context: Context, upload: str, name: str, offset: int, size: int | None
) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that takes the bytes from `offset` on. What has arrived stays, whatever happens.

    The file is whole when it has `size` bytes or, without a size, when the block ends.
    """
    folder = _folder(context, upload)
    if "\0" in name or any(part in ("", ".", "..") for part in name.split("/")):
        raise Refusal(f'"{name}" is not a file name, or a path below a folder such as export/part-0.csv.')
    room = most_bytes(context) - sum(
        file.received for file in describe(context, upload).files if file.name != name
    )
    _require_room(context, size or 0, room)
    partial, whole = folder / _PARTIAL / name, folder / _WHOLE / name
    with _storing(name):
        partial.parent.mkdir(parents=True, exist_ok=True)
        if whole.is_file():
            whole.replace(partial)
        partial.touch()
        folder.touch()
        if offset > (received := partial.stat().st_size):
            raise Conflict(f'"{name}" has {received:,} bytes so far. Go on from there.')
        with partial.open("r+b" if offset else "wb") as file:
            file.seek(offset)

            def write(block: bytes) -> None:
                _require_room(context, file.tell() + len(block), room)
                if size is not None and file.tell() + len(block) > size:
                    raise Refusal(f'"{name}" is longer than the {size:,} bytes that were announced.')
                file.write(block)

            yield write
            if size in (None, file.tell()):
                file.truncate()
                os.fsync(file)
                whole.parent.mkdir(parents=True, exist_ok=True)
                partial.replace(whole)


def entry_of(context: Context, upload: str) -> Path:
    """The one file, or the one folder of files, in an upload."""
    if unfinished := [file.name for file in describe(context, upload).files if not file.complete]:
        raise Conflict(f'"{unfinished[0]}" has not arrived whole. Send the rest of it.')
    entries = list((_folder(context, upload) / _WHOLE).iterdir())
    if len(entries) != 1:
        raise Refusal(f"An upload holds one file or one folder, and this one holds {len(entries)}.")
    return entries[0]


def stem_of(entry: Path) -> str:
    return entry.name.lower().removesuffix(".gz").removesuffix(".tar").rsplit(".", 1)[0]


@needs(Permission.EDIT)
def discard(context: Context, *uploads: str | None) -> None:
    for upload in filter(_is_id, filter(None, uploads)):
        shutil.rmtree(context.folder / "uploads" / upload, ignore_errors=True)


@contextmanager
def _storing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f'"{name}" cannot be stored: {error.strerror}.') from error


def _require_room(context: Context, size: int, room: int) -> None:
    if size > room:
        raise TooLarge(f"An upload holds {context.settings.max_upload_gb:g} GB at most.")


def _folder(context: Context, upload: str) -> Path:
    folder = context.folder / "uploads" / upload
    if not _is_id(upload) or not folder.is_dir():
        raise NotFound(f'There is no upload "{upload}" in this workspace. Upload the file again.')
    return folder


def _is_id(upload: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", upload))

"""Uploads: files that arrive in pieces, and can go on from where a connection broke."""

import io
import os
import re
import secrets
import shutil
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import Field

from noria_components.tables.wording import printable
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Training
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.outages import outage_in
from noria_core.records import Record
from noria_pipelines.datasets.inbox import inbox_entry
from noria_pipelines.datasets.upload_room import Amount, Room, require_within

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
def begin(context: Context, size: int = 0, files: int = 0) -> Upload:
    """Make room for a new upload of so much, and drop the abandoned ones."""
    require_within(Amount(size, files), most_bytes(context))
    for old in abandoned(context):
        shutil.rmtree(old, ignore_errors=True)
    upload = secrets.token_hex(16)
    (context.folder / "uploads" / upload / _WHOLE).mkdir(parents=True)
    return Upload(id=upload)


def abandoned(context: Context) -> list[Path]:
    """Untouched for a week. One that a run has yet to read stays, since that run can still be started."""
    folders = context.folder.glob("uploads/[!.]*")
    if not (old := [one for one in folders if time.time() - one.stat().st_mtime > _LIFE_S]):
        return []
    unread = context.all(context.select(Training).filter_by(ingested_id=None, model_version=None))
    named = {one.request.get(field) for one in unread for field in ("upload", "test_upload")}
    return [folder for folder in old if folder.name not in named]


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
    if not _is_text(name):
        raise Refusal(f'The name "{printable(name)}" is not UTF-8 text. Rename the file.')
    if "\0" in name or any(part in ("", ".", "..") for part in name.split("/")):
        raise Refusal(f'"{name}" is not a file name, or a path below a folder such as export/part-0.csv.')
    room = Room(
        folder, most_bytes(context), lambda: (one.received for one in describe(context, upload).files)
    )
    partial, whole = folder / _PARTIAL / name, folder / _WHOLE / name
    with _storing(name):
        earlier = [file.stat().st_size for file in (whole, partial) if file.is_file()]
        room.take(Amount(files=int(not earlier)), max(0, (size or 0) - sum(earlier)))
        partial.parent.mkdir(parents=True, exist_ok=True)
        if whole.is_file():
            whole.replace(partial)
        partial.touch()
        folder.touch()
        if offset > (received := partial.stat().st_size):
            raise Conflict(f'"{name}" has {received:,} bytes so far. Go on from there.')
        with partial.open("r+b" if offset else "wb") as file:
            file.seek(offset)
            there = received if offset else 0

            def write(block: bytes) -> None:
                if size is not None and file.tell() + len(block) > size:
                    raise Refusal(f'"{name}" is longer than the {size:,} bytes that were announced.')
                room.take(Amount(max(0, file.tell() + len(block) - max(there, file.tell()))))
                file.write(block)
                file.flush()

            yield write
            if size in (None, file.tell()):
                file.truncate()
                os.fsync(file)
                whole.parent.mkdir(parents=True, exist_ok=True)
                partial.replace(whole)


@needs(Permission.EDIT)
def receive_packed(context: Context, upload: str, packed: bytes) -> None:
    """Store each file of a tar file, so that small files need no request of their own."""
    _folder(context, upload)
    try:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as files:
            for entry in (one for one in files if not one.isdir()):
                if entry.issparse() or not entry.isfile() or not (file := files.extractfile(entry)):
                    raise Refusal(f'"{printable(entry.name)}" is not a regular file.')
                content = file.read()
                with receiving(context, upload, entry.name, 0, len(content)) as write:
                    write(content)
    except tarfile.TarError as error:
        raise Refusal(f"The body is not a whole, uncompressed tar file ({error}).") from error


@needs(Permission.EDIT)
def entry_of(context: Context, upload: str) -> Path:
    """The one file, or the one folder of files, in an upload."""
    partial = _folder(context, upload) / _PARTIAL
    if unfinished := min(filter(Path.is_file, partial.rglob("*")), default=None):
        raise Conflict(f'"{unfinished.relative_to(partial)}" has not arrived whole. Send the rest of it.')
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
        raise outage_in(error) or Refusal(f'"{name}" cannot be stored: {error.strerror}.') from error


def _folder(context: Context, upload: str) -> Path:
    folder = context.folder / "uploads" / upload
    if not _is_id(upload) or not folder.is_dir():
        raise NotFound(f'There is no upload "{upload}" in this workspace. Upload the file again.')
    return folder


def _is_text(name: str) -> bool:
    return name.encode(errors="replace").decode() == name


def _is_id(upload: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", upload))

"""The two places that a run may take a file from: the workspace's inbox, and an upload.

Runs name a file and never give a path, so nobody can make the server read outside these folders.
"""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from noria_core.errors import NotFound, Refusal

_UPLOAD_LIFE_S = 7 * 24 * 3600


def inbox_names(workspace: Path) -> list[str]:
    entries = (workspace / "inbox").glob("[!.]*")
    return sorted(entry.name for entry in entries if not entry.is_symlink())


def inbox_entry(workspace: Path, name: str) -> Path:
    if name not in inbox_names(workspace):
        raise NotFound(f'There is no "{name}" in the inbox. Copy the file into {workspace / "inbox"}.')
    return workspace / "inbox" / name


def begin_upload(workspace: Path) -> str:
    """Make room for a new upload, and drop those that no run has used for a week."""
    for old in (workspace / "uploads").glob("*"):
        if time.time() - old.stat().st_mtime > _UPLOAD_LIFE_S:
            shutil.rmtree(old, ignore_errors=True)
    upload = secrets.token_hex(16)
    (workspace / "uploads" / upload / "files").mkdir(parents=True)
    return upload


def upload_from_inbox(workspace: Path, name: str) -> str:
    """An upload that holds a copy of an inbox entry."""
    entry, upload = inbox_entry(workspace, name), begin_upload(workspace)
    copy = shutil.copytree if entry.is_dir() else shutil.copyfile
    copy(entry, _files(workspace, upload) / name)
    return upload


def upload_size(workspace: Path, upload: str) -> int:
    return sum(file.stat().st_size for file in _files(workspace, upload).rglob("*") if file.is_file())


@contextmanager
def receive_file(workspace: Path, upload: str, name: str) -> Iterator[BinaryIO]:
    """Yield a file to write to. It joins the upload only if the block ends without an error."""
    files = _files(workspace, upload)
    if "\0" in name or any(part in ("", ".", "..") for part in name.split("/")):
        raise Refusal(f'"{name}" is not a file name, or a path below a folder such as export/part-0.csv.')
    draft = files.with_name(secrets.token_hex(8))
    try:
        with draft.open("wb") as file:
            yield file
        try:
            (files / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(files / name)
        except OSError as error:
            raise Refusal(f'"{name}" cannot be stored: {error.strerror}.') from error
    finally:
        draft.unlink(missing_ok=True)


def upload_entry(workspace: Path, upload: str) -> Path:
    """The one file, or the one folder of part files, in an upload."""
    entries = list(_files(workspace, upload).iterdir())
    if len(entries) != 1:
        raise Refusal(f"An upload holds one file or one folder, and this one holds {len(entries)}.")
    return entries[0]


def discard_upload(workspace: Path, upload: str) -> None:
    if _is_id(upload):
        shutil.rmtree(workspace / "uploads" / upload, ignore_errors=True)


def _files(workspace: Path, upload: str) -> Path:
    files = workspace / "uploads" / upload / "files"
    if not _is_id(upload) or not files.is_dir():
        raise NotFound(f'There is no upload "{upload}" in this workspace. Upload the file again.')
    return files


def _is_id(upload: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", upload))

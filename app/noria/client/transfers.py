"""Uploads and downloads that stream, and that go on after a broken connection or in a later call."""

import hashlib
import io
import json
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from email.message import Message
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from more_itertools import constrained_batches
from platformdirs import user_cache_path
from tqdm.auto import tqdm

from noria.client.http import Api, Unreachable, given
from noria_core.errors import NotFound, Refusal
from noria_core.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | Path | str"
# Small enough for any proxy that allows uploads at all.
PIECE_BYTES = 8 << 20
_PACKED_FILES = 1000
_TRIES = 7
_FIRST_PAUSE_S = 0.5


@contextmanager
def as_path(data: Data, name: str = "table") -> Iterator[Path]:
    """A DataFrame travels as Parquet. An index that has a name is a column."""
    if isinstance(data, Path | str):
        yield Path(data).expanduser().absolute()
        return
    frame = (data.reset_index() if any(data.index.names) else data).rename(columns=str)
    if frame.columns.has_duplicates:
        raise Refusal(
            f'The DataFrame has two columns called "{frame.columns[frame.columns.duplicated()][0]}".'
        )
    # Parquet has one type for a column, and pandas lets cells of any type mix.
    frame = frame.astype({column: "str" for column, kind in frame.dtypes.items() if kind.name == "object"})
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(file := Path(folder, f"{name}.parquet"), index=False)
        yield file


def upload(api: Api, data: Data, progress: bool) -> str:
    """The id of an upload that holds all of `data`."""
    with as_path(data) as path:
        files = {str(file.relative_to(path.parent)): file for file in _files_in(path)}
        marks = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files.values()]
        key = hashlib.sha256(json.dumps([str(api.http.base_url), marks]).encode()).hexdigest()
        note = user_cache_path("noria") / "uploads" / key
        total = sum(size for _, size, _ in marks)
        upload_id = _unfinished(api, note) or str(
            api.call("POST", "uploads", size=total, files=len(files))["id"]
        )
        with suppress(OSError):
            write_atomically(note, upload_id)
        with _bar(path.name, total, progress) as bar:
            _persist(lambda: _send(api.below("uploads", upload_id), files, bar), lambda: bar.n)
        with suppress(OSError):
            note.unlink()
    return upload_id


def download(api: Api, path: tuple[object, ...], out: Path | str, progress: bool, **query: object) -> Path:
    """Into the file `out` or, if that is a folder, under the server's name for it."""
    out = Path(out).expanduser()
    key = hashlib.sha256(repr((path, query)).encode()).hexdigest()[:12]
    part = (out if out.is_dir() else out.parent) / f".noria-{key}.part"
    names: list[str] = []
    try:
        with _bar(str(path[1]), None, progress) as bar:
            _persist(lambda: names.append(_receive(api, path, given(query), part, bar)), lambda: bar.n)
        part.with_suffix(".etag").unlink()
        return part.replace(out / names[0] if out.is_dir() else out)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}.") from error


def _files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise Refusal(f"{path} does not exist. Name a file or a folder.")
    inside = (
        file
        for file in path.rglob("*")
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if files := sorted(filter(Path.is_file, inside if path.is_dir() else [path])):
        return files
    raise Refusal(f"{path} holds no regular file.")


def _unfinished(api: Api, note: Path) -> str | None:
    with suppress(OSError, NotFound):
        return str(api.call("GET", "uploads", note.read_text())["id"])
    return None


def _persist(work: Callable[[], None], done: Callable[[], float]) -> None:
    """Try again for as long as tries get further."""
    failures, best = 0, done()
    while True:
        try:
            return work()
        except Unreachable:
            failures, best = 1 if done() > best else failures + 1, max(best, done())
            if failures == _TRIES:
                raise
            time.sleep(_FIRST_PAUSE_S * 2 ** (failures - 1))


def _send(api: Api, files: dict[str, Path], bar: "tqdm[Any]") -> None:
    there = {file["name"]: file for file in api.call("GET")["files"]}
    bar.update(sum(file["received"] for file in there.values()) - bar.n)
    fresh = {name: path for name, path in files.items() if name not in there} if len(files) > 1 else {}
    small = {name: size for name, path in fresh.items() if (size := path.stat().st_size) < PIECE_BYTES / 8}
    for names in constrained_batches(small, PIECE_BYTES, _PACKED_FILES, get_len=small.__getitem__):
        _put(api, (), _packed({name: files[name] for name in names}))
        bar.update(sum(small[name] for name in names))
    for name, path in ((name, path) for name, path in files.items() if name not in small):
        known, size = there.get(name, {"received": 0, "complete": False}), path.stat().st_size
        offset, complete = known["received"], known["complete"]
        with path.open("rb") as file:
            file.seek(offset)
            while not complete:
                _put(api, name.split("/"), piece := file.read(PIECE_BYTES), offset=offset, size=size)
                offset += len(piece)
                bar.update(len(piece))
                complete = offset >= size or not piece


def _put(api: Api, path: Sequence[str], content: bytes, **query: int) -> None:
    # httpx's requests live until the collector runs, and would keep plain bytes as long.
    body = {"content": iter([content]), "headers": {"Content-Length": str(len(content))}}
    with api.stream("PUT", "files", *path, params=query, **body):
        pass


def _packed(files: dict[str, Path]) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, path in files.items():
            entry, content = tarfile.TarInfo(name), path.read_bytes()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _receive(api: Api, path: tuple[object, ...], query: dict[str, Any], part: Path, bar: "tqdm[Any]") -> str:
    etag, headers = part.with_suffix(".etag"), {}
    # One byte is fetched again, so that the range is never empty.
    offset = max(0, part.stat().st_size - 1) if part.exists() and etag.exists() else 0
    if offset:
        headers = {"Range": f"bytes={offset}-", "If-Range": etag.read_text()}
    with api.stream("GET", *path, params=query, headers=headers | {"Accept-Encoding": "identity"}) as answer:
        offset = offset if answer.status_code == 206 else 0
        bar.total = offset + int(answer.headers["content-length"])
        bar.update(offset - bar.n)
        with part.open("ab") as file:
            file.truncate(offset)
            etag.write_text(answer.headers["etag"])
            for block in answer.iter_bytes():
                bar.update(file.write(block))
    disposition = Message()
    disposition["Content-Disposition"] = answer.headers["content-disposition"]
    return Path(disposition.get_filename() or "download").name


def _bar(name: str, total: int | None, shown: bool) -> "tqdm[Any]":
    """A hidden bar still counts, and a quick transfer shows none."""
    return tqdm(desc=name, total=total, unit="B", unit_scale=True, leave=False, delay=1 if shown else 1e9)

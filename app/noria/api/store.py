"""The artefact store: a remote node's keeper reads and writes its job's folder here, with its grant's token.

Folders travel as tar streams. Whatever arrives replaces what was there in one step, or not at all.
"""

import os
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from noria.api.access import settings_of
from noria_core.accounts.guard import bearer_of
from noria_core.errors import Forbidden, NotFound, Refusal, TooLarge
from noria_core.files import staged_folder
from noria_core.jobs import regular, transfer
from noria_core.jobs.access import Access
from noria_core.jobs.grants import open_grant
from noria_core.jobs.snapshots import snapshot

router = APIRouter(prefix="/internal/store", include_in_schema=False)

_BYTES = "application/octet-stream"


def opener(request: Request) -> Callable[[], Access]:
    """It is called again before an upload counts, since the grant may have ended meanwhile."""
    return lambda: open_grant(settings_of(request), bearer_of(request) or "")


Opener = Annotated[Callable[[], Access], Depends(opener)]


def _access(open_it: Opener) -> Access:
    return open_it()


Granted = Annotated[Access, Depends(_access)]


@router.get("/spec")
def read_spec(access: Granted) -> Response:
    return _file(access.job.spec)


@router.get("/inputs")
def read_inputs(access: Granted) -> Response:
    return _folder(access.job.inputs)


@router.get("/datasets/{copy}")
def read_dataset(access: Granted, copy: str) -> Response:
    if copy not in access.datasets or not access.datasets[copy].is_dir():
        raise NotFound(f'The store has no dataset "{copy}" for this job.')
    return _folder(access.datasets[copy])


@router.get("/checkpoint")
def read_checkpoint(access: Granted) -> Response:
    return _stream(snapshot(access.job.checkpoint(access.checkpoint)))


@router.put("/checkpoint", status_code=204)
async def write_checkpoint(access: Granted, reopen: Opener, request: Request) -> None:
    if access.checkpoint != access.number:
        raise Forbidden(f"Only shard {access.checkpoint} writes this checkpoint.")
    async with _received(request, access) as body:
        await run_in_threadpool(_put_folder, body, access.job.checkpoint(access.number), reopen)


@router.get("/outputs")
def read_outputs(access: Granted) -> Response:
    return _folder(access.job.shard(access.number).outputs)


@router.put("/outputs", status_code=204)
async def write_outputs(access: Granted, reopen: Opener, request: Request) -> None:
    async with _received(request, access) as body:
        await run_in_threadpool(_put_folder, body, access.job.shard(access.number).outputs, reopen)


@router.get("/details")
def read_details(access: Granted) -> Response:
    return _file(access.job.shard(access.number).details)


@router.put("/details", status_code=204)
async def write_details(access: Granted, reopen: Opener, request: Request) -> None:
    async with _received(request, access) as body:
        await run_in_threadpool(_put_file, body, access.job.shard(access.number).details, reopen)


@router.get("/log")
def read_log(access: Granted) -> Response:
    return _file(access.job.log(access.number))


@router.put("/log")
async def extend_log(
    access: Granted, reopen: Opener, request: Request, offset: Annotated[int, Query(ge=0)]
) -> int:
    """Answers with the log's size, which is where the next piece begins. A piece may come twice."""
    async with _received(request, access) as body:
        return await run_in_threadpool(_append, body, offset, access.job.log(access.number), reopen)


@router.get("/shared")
def list_shared(access: Granted) -> dict[str, int]:
    return regular.flat_sizes(access.job.shared)


@router.get("/shared/file")
def read_shared(access: Granted, name: str) -> Response:
    return _file(_shared(access, name))


@router.put("/shared/file", status_code=204)
async def write_shared(access: Granted, reopen: Opener, request: Request, name: str) -> None:
    target = _shared(access, name)
    async with _received(request, access) as body:
        await run_in_threadpool(_put_file, body, target, reopen)


def _shared(access: Access, name: str) -> Path:
    if not regular.is_flat_name(name):
        raise Refusal("A shared file's name is printable, has no slash and does not begin with a dot.")
    return access.job.shared / name


def _folder(folder: Path) -> Response:
    return StreamingResponse(transfer.pack(folder), media_type=_BYTES)


def _file(path: Path) -> Response:
    file = regular.open_regular(path)
    return _stream(file) if file else Response(status_code=204)


def _stream(file: IO[bytes]) -> Response:
    def pieces() -> Iterator[bytes]:
        with file:
            yield from transfer.chunks(file)

    return StreamingResponse(pieces(), media_type=_BYTES)


@asynccontextmanager
async def _received(request: Request, access: Access) -> AsyncIterator[IO[bytes]]:
    """The whole body, in a file beyond any job's reach. A slow sender holds no thread."""
    most_gb = settings_of(request).max_upload_gb
    too_large = TooLarge(f"It is larger than {most_gb:g} GB, which the setting max_upload_gb allows.")
    if int(request.headers.get("content-length", 0)) > most_gb * 2**30:
        raise too_large
    access.job.root.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=access.job.root, prefix=".upload.") as folder,
        Path(folder, "body").open("w+b") as body,
    ):
        async for piece in request.stream():
            if body.tell() + len(piece) > most_gb * 2**30:
                raise too_large
            await run_in_threadpool(body.write, piece)
        body.seek(0)
        yield body


def _put_folder(body: IO[bytes], target: Path, reopen: Callable[[], Access]) -> None:
    with staged_folder(target) as draft:
        transfer.unpack(transfer.chunks(body), draft)
        regular.flush(draft)
        reopen()


def _put_file(body: IO[bytes], target: Path, reopen: Callable[[], Access]) -> None:
    os.fsync(body.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    reopen()
    try:
        Path(body.name).replace(target)
    except IsADirectoryError as error:
        raise Refusal(f'The job has made a folder named "{target.name}".') from error


def _append(body: IO[bytes], offset: int, log: Path, reopen: Callable[[], Access]) -> int:
    reopen()
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as file:
        if offset <= file.tell():
            body.seek(file.tell() - offset)
            file.writelines(transfer.chunks(body))
        return file.tell()

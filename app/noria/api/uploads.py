"""Routes that receive files."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from noria.api.access import Caller
from noria_components.tables.schema import TableCheck
from noria_pipelines.datasets import adding, uploads
from noria_pipelines.datasets.records import Reading

router = APIRouter(prefix="/uploads", tags=["uploads"])

_BYTES = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}
_WRITE_BYTES = 1 << 20


@router.post("", status_code=201)
def begin_upload(
    context: Caller,
    size: Annotated[int, Query(ge=0, description="The bytes to come. Too many are refused at once.")] = 0,
    files: Annotated[int, Query(ge=0, description="The files to come. Too many are refused at once.")] = 0,
) -> uploads.Upload:
    """Put one file in it, or the files of one folder. Then give its id to a dataset or a training."""
    return uploads.begin(context, size, files)


@router.get("/{upload}")
def get_upload(context: Caller, upload: str) -> uploads.Upload:
    """What has arrived so far."""
    return uploads.describe(context, upload)


@router.delete("/{upload}", status_code=204)
def discard_upload(context: Caller, upload: str) -> None:
    uploads.discard(context, upload)


@router.post("/{upload}/check")
def check_upload(context: Caller, upload: str, reading: Reading) -> TableCheck | None:
    """How the upload reads as a table, or null if it holds media. Nothing is stored."""
    return adding.check_upload(context, upload, reading)


@router.put("/{upload}/files", status_code=204, openapi_extra=_BYTES)
async def put_files(context: Caller, upload: str, request: Request) -> None:
    """Store the files of the body, an uncompressed tar file of up to 16 MiB. This suits many small ones."""
    await run_in_threadpool(uploads.receive_packed, context, upload, await request.body())


@router.put("/{upload}/files/{name:path}", status_code=204, openapi_extra=_BYTES)
async def put_file(
    context: Caller,
    upload: str,
    name: str,
    request: Request,
    offset: Annotated[int, Query(ge=0, description="Where in the file the body begins.")] = 0,
    size: Annotated[
        int | None, Query(ge=0, description="The whole file's. By default it ends with the body.")
    ] = None,
) -> None:
    """Store the body as a file of the upload, or as its next piece. After a break, go on from `received`."""
    if size is None and "content-length" in request.headers:
        size = offset + int(request.headers["content-length"])
    receiving = uploads.receiving(context, upload, name, offset, size)
    async with contextmanager_in_threadpool(receiving) as write:
        pending = bytearray()
        async for block in request.stream():
            pending += block
            if len(pending) >= _WRITE_BYTES:
                await run_in_threadpool(write, bytes(pending))
                pending.clear()
        await run_in_threadpool(write, bytes(pending))

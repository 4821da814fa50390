"""Routes that receive files."""

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from noria.api.access import Caller
from noria_components.tables.limits import require_size
from noria_core.records import Record
from noria_pipelines.datasets import inbox

router = APIRouter(prefix="/uploads", tags=["uploads"])
_BYTES = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}}


class Upload(Record):
    id: str


@router.post("", status_code=201)
def begin_upload(context: Caller) -> Upload:
    """Begin an upload. Put one file in it, or the part files of one folder, then start a run with its id."""
    return Upload(id=inbox.begin_upload(context.folder))


@router.put("/{upload}/{name:path}", status_code=204, openapi_extra=_BYTES)
async def put_file(context: Caller, upload: str, name: str, request: Request) -> None:
    """Store the request's body as a file of the upload."""
    size = await run_in_threadpool(inbox.upload_size, context.folder, upload)
    require_size(name, size + int(request.headers.get("content-length", 0)))
    with inbox.receive_file(context.folder, upload, name) as file:
        async for block in request.stream():
            size += len(block)
            require_size(name, size)
            await run_in_threadpool(file.write, block)

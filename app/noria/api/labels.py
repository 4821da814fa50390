"""Routes for a dataset's items and their labels."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller
from noria_core.paging import Page
from noria_pipelines.datasets import exchange
from noria_pipelines.labelling import history
from noria_pipelines.labelling.records import ItemHistory

router = APIRouter(prefix="/datasets/{name}", tags=["labels"])


@router.post("/labels", status_code=201)
def import_labels(context: Caller, name: str, asked: exchange.LabelImport) -> exchange.Imported:
    """Add an upload's labels, and any media in it, as a new version. A dataset that is not there is made."""
    return exchange.import_labels(context, name, asked)


@router.get("/labels", response_class=FileResponse)
def export_labels(
    context: Caller, name: str, asked: Annotated[exchange.LabelExport, Query()]
) -> FileResponse:
    """A zip. If the format cannot hold everything, its LOSSES.md says what is left out."""
    file = exchange.export_labels(context, name, asked)
    return FileResponse(file, filename=file.name, media_type="application/zip")


@router.get("/items")
def find_items(
    context: Caller, name: str, search: Annotated[exchange.ItemSearch, Query()]
) -> Page[exchange.DatasetItem]:
    return exchange.find_items(context, name, search)


@router.get("/items/{item}/history")
def get_item_history(context: Caller, name: str, item: str) -> list[ItemHistory]:
    """The votes and reviews behind its label."""
    return history.item_history(context, name, item)


@router.get("/media/{md5}/{file}", response_class=FileResponse)
def get_media(context: Caller, name: str, md5: str, file: str) -> FileResponse:
    """An item's file as a browser can show it, by its cells `md5` and `file`."""
    path, kind = exchange.media_file(context, name, md5, file)
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "private, max-age=3600"})

"""Routes for a model's shelf, and the switch for faces."""

import re
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from noria.api.access import Caller
from noria_core.paging import Page, Search
from noria_pipelines.shelves import entries, faces, importing
from noria_pipelines.shelves.records import (
    Added,
    Deleted,
    Deletion,
    EntryView,
    FaceSwitch,
    Import,
    Imported,
    NewEntries,
    ShelfView,
)

router = APIRouter(tags=["shelves"])
_SECTION = "/listings/{name}/shelf/{section}"
# A page shows these. Any other file is only saved, whatever it holds.
_SHOWN = {
    "image/jpeg": rb"\xff\xd8",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8",
    "image/bmp": rb"BM",
    "image/webp": rb"RIFF....WEBP",
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC",
    "audio/ogg": rb"OggS",
    "audio/mp4": rb"....ftyp",
    "audio/mpeg": rb"ID3|\xff[\xe0-\xff]",
}


@router.get("/listings/{name}/shelf")
def get_shelf(context: Caller, name: str) -> ShelfView:
    """Its sections, with their fields, limits and counts."""
    return entries.describe_shelf(context, name)


@router.get(_SECTION)
def list_shelf_entries(
    context: Caller, name: str, section: str, search: Annotated[Search, Query()]
) -> Page[EntryView]:
    """The newest first."""
    return entries.list_entries(context, name, section, search)


@router.post(_SECTION, status_code=201)
def add_shelf_entries(context: Caller, name: str, section: str, new: NewEntries) -> Added:
    """All or none. The next call of the model sees them."""
    return entries.add_entries(context, name, section, new)


@router.post(f"{_SECTION}/import")
def import_shelf_entries(context: Caller, name: str, section: str, asked: Import) -> Imported:
    """Add from an upload for a few seconds. Repeat the request until `done` is `total`."""
    return importing.import_entries(context, name, section, asked)


@router.post(f"{_SECTION}/delete")
def delete_shelf_entries(context: Caller, name: str, section: str, deletion: Deletion) -> Deleted:
    """With their files, and all that was derived from them."""
    return entries.delete_entries(context, name, section, deletion)


@router.get(_SECTION + "/{entry}/{field}", response_class=Response)
def get_shelf_file(
    context: Caller, name: str, section: str, entry: Annotated[int, Path(ge=1, lt=2**63)], field: str
) -> Response:
    content = entries.entry_file(context, name, section, entry, field)
    types = (kind for kind, start in _SHOWN.items() if re.match(start, content, re.DOTALL))
    return Response(content, media_type=next(types, "application/octet-stream"))


@router.get("/faces")
def get_face_switch(context: Caller) -> FaceSwitch:
    return faces.get_switch(context)


@router.put("/faces")
def switch_faces(context: Caller, switch: FaceSwitch) -> FaceSwitch:
    """Switching face capabilities off closes their services and cancels their batches."""
    return faces.switch_faces(context, switch)

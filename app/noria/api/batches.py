"""Routes for batches and their timetables."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller, Number
from noria_core.paging import Page
from noria_pipelines.batches import control, results, timetables, watching
from noria_pipelines.batches.records import (
    BatchRequest,
    BatchSearch,
    BatchView,
    NewTimetable,
    TimetableSearch,
    TimetableView,
)

router = APIRouter(tags=["batches"])


@router.get("/batches")
def list_batches(context: Caller, search: Annotated[BatchSearch, Query()]) -> Page[BatchView]:
    return watching.list_batches(context, search)


@router.post("/batches", status_code=201)
def create_batch(context: Caller, request: BatchRequest) -> BatchView:
    """Score a dataset, an upload or a file in the inbox. It returns at once."""
    return control.create_batch(context, request)


@router.get("/batches/{batch}")
def get_batch(context: Caller, batch: Number) -> BatchView:
    return watching.describe_batch(context, batch)


@router.delete("/batches/{batch}", status_code=204)
def delete_batch(context: Caller, batch: Number) -> None:
    """With its result. One that runs is cancelled first."""
    control.delete_batch(context, batch)


@router.post("/batches/{batch}/cancel")
def cancel_batch(context: Caller, batch: Number) -> BatchView:
    return control.cancel_batch(context, batch)


@router.get("/batches/{batch}/result", response_class=FileResponse)
def download_batch(
    context: Caller,
    batch: Number,
    spreadsheet: Annotated[
        bool, Query(description="As CSV with a BOM, in which no cell is a formula.")
    ] = False,
) -> FileResponse:
    """What `noria predict` prints for the same rows. `Range` and `If-Range` resume it."""
    file, name = results.result_file(context, batch, spreadsheet)
    return FileResponse(file, filename=name, media_type="application/octet-stream")


@router.get("/timetables")
def list_timetables(context: Caller, search: Annotated[TimetableSearch, Query()]) -> Page[TimetableView]:
    return timetables.list_timetables(context, search)


@router.post("/timetables", status_code=201)
def create_timetable(context: Caller, new: NewTimetable) -> TimetableView:
    """Start a batch at each of its times. The version and the dataset are looked up afresh each time."""
    return timetables.create_timetable(context, new)


@router.delete("/timetables/{timetable}", status_code=204)
def delete_timetable(context: Caller, timetable: Number) -> None:
    """Its batches stay."""
    timetables.delete_timetable(context, timetable)


@router.post("/timetables/{timetable}/pause")
def pause_timetable(context: Caller, timetable: Number) -> TimetableView:
    return timetables.pause_timetable(context, timetable)


@router.post("/timetables/{timetable}/resume")
def resume_timetable(context: Caller, timetable: Number) -> TimetableView:
    """The times that passed meanwhile are not made up for."""
    return timetables.resume_timetable(context, timetable)

"""The pages of batches and their timetables."""

from contextlib import suppress
from typing import Any
from zoneinfo import available_timezones

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.datasets import reading_of
from noria.portal.pages.row_forms import typed_values
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.errors import Forbidden
from noria_core.paging import MAX_PAGE_SIZE
from noria_pipelines.batches import choices, control, results, timetables, watching
from noria_pipelines.batches.records import BatchRequest, BatchSearch, NewTimetable, TimetableSearch
from noria_pipelines.cluster.overview import cluster_codes
from noria_pipelines.market.listings import describe_listing, get_owned

router = APIRouter()

_PREVIEW_ROWS = 10


@router.get("/batches")
def batches_page(visit: Member) -> Response:
    return visit.page("batches/list.html", **_lists(visit, None))


@router.get("/services/{code}/batches")
def model_batches_page(visit: Member, code: str) -> Response:
    lists = _lists(visit, code)
    get_owned(visit.context, code)
    return visit.page("batches/tab.html", listing=describe_listing(visit.context, code), **lists)


@router.get("/new-batch")
def new_batch_page(
    visit: Member, model: str = "", source: str = "dataset", timetable: bool = False
) -> Response:
    return visit.page(
        "batches/new.html",
        offer=choices.choices_for(visit.context, model),
        source=source if source == "file" or (source == "upload" and not timetable) else "dataset",
        timetable=timetable,
        clusters=cluster_codes(visit.identity),
        zones=sorted(available_timezones()) if timetable else [],
    )


@router.post("/new-batch")
def make_batch(visit: Member) -> Response:
    request = visit.filled(
        BatchRequest, **reading_of(visit), keep=visit.lines("keep"), values=typed_values(visit)
    )
    return visit.to(f"batches/{control.create_batch(visit.context, request).id}")


@router.get("/batches/{batch}")
def batch_page(visit: Member, batch: Number) -> Response:
    found, lines = watching.describe_batch(visit.context, batch), []
    with suppress(Forbidden):
        lines = results.first_lines(visit.context, batch, _PREVIEW_ROWS) if found.format else []
    return visit.page("batches/batch.html", batch=found, lines=lines)


@router.post("/batches/{batch}/cancel")
def halt_batch(visit: Member, batch: Number) -> Response:
    control.cancel_batch(visit.context, batch)
    return visit.to(f"batches/{batch}", N_("The batch is cancelled, and its slot is freed."))


@router.post("/batches/{batch}/delete")
def drop_batch(visit: Member, batch: Number) -> Response:
    control.delete_batch(visit.context, batch)
    return visit.to("batches", N_("The batch is deleted."))


@router.post("/new-timetable")
def make_timetable(visit: Member) -> Response:
    new = visit.filled(
        NewTimetable, **reading_of(visit), keep=visit.lines("keep"), values=typed_values(visit)
    )
    timetables.create_timetable(visit.context, new)
    return visit.to("batches", N_("The timetable is made."))


@router.post("/timetables/{timetable}/pause")
def hold_timetable(visit: Member, timetable: Number) -> Response:
    timetables.pause_timetable(visit.context, timetable)
    return visit.to("batches", N_("The timetable is paused."))


@router.post("/timetables/{timetable}/resume")
def release_timetable(visit: Member, timetable: Number) -> Response:
    timetables.resume_timetable(visit.context, timetable)
    return visit.to("batches", N_("The timetable goes on from its next time."))


@router.post("/timetables/{timetable}/delete")
def drop_timetable(visit: Member, timetable: Number) -> Response:
    timetables.delete_timetable(visit.context, timetable)
    return visit.to("batches", N_("The timetable is deleted. Its batches stay."))


def _lists(visit: MemberVisit, model: str | None) -> dict[str, Any]:
    return {
        "found": watching.list_batches(visit.context, visit.query(BatchSearch, model=model)),
        "times": timetables.list_timetables(
            visit.context, TimetableSearch(model=model, page_size=MAX_PAGE_SIZE)
        ),
    }

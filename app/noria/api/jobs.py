"""Routes for a workspace's jobs."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller, Number
from noria_core.paging import Page
from noria_pipelines.jobs import steering, submitting, watching
from noria_pipelines.jobs.records import (
    JobChange,
    JobDetail,
    JobMove,
    JobSearch,
    JobView,
    LogPiece,
    LogQuery,
    NewJob,
)

router = APIRouter(tags=["jobs"])


@router.get("/jobs")
def list_jobs(context: Caller, search: Annotated[JobSearch, Query()]) -> Page[JobView]:
    return watching.list_jobs(context, search)


@router.post("/jobs", status_code=201)
def submit_job(context: Caller, new: NewJob) -> JobDetail:
    """One that could never fit gets 422. One that will not wait gets 409 for insufficient resources."""
    return submitting.submit_job(context, new)


@router.post("/job-checks", status_code=204)
def check_job(context: Caller, new: NewJob) -> None:
    """Whether a job would be taken, before its folder is uploaded."""
    submitting.check_job(context, new)


@router.get("/jobs/{number}")
def get_job(context: Caller, number: Number) -> JobDetail:
    return watching.describe_job(context, number)


@router.patch("/jobs/{number}")
def change_job(context: Caller, number: Number, change: JobChange) -> JobDetail:
    return steering.change_job(context, number, change)


@router.delete("/jobs/{number}", status_code=204)
def delete_job(context: Caller, number: Number) -> None:
    steering.delete_job(context, number)


@router.get("/jobs/{number}/log")
def get_job_log(context: Caller, number: Number, query: Annotated[LogQuery, Query()]) -> LogPiece:
    return watching.read_log(context, number, query)


@router.get("/jobs/{number}/outputs", response_class=FileResponse)
def download_job_outputs(context: Caller, number: Number) -> FileResponse:
    file = watching.outputs_file(context, number)
    return FileResponse(file, filename=file.name)


@router.post("/jobs/{number}/cancel")
def cancel_job(context: Caller, number: Number) -> JobDetail:
    return steering.cancel_job(context, number)


@router.post("/jobs/{number}/suspend")
def suspend_job(context: Caller, number: Number) -> JobDetail:
    """It saves a checkpoint, and gives up its slots until it is resumed."""
    return steering.suspend_job(context, number)


@router.post("/jobs/{number}/resume")
def resume_job(context: Caller, number: Number) -> JobDetail:
    return steering.resume_job(context, number)


@router.post("/jobs/{number}/move")
def move_job(context: Caller, number: Number, move: JobMove) -> JobDetail:
    return steering.move_job(context, number, move)

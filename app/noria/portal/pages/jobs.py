"""The pages of a workspace's jobs."""

import shlex
from collections.abc import Iterator

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from noria.api.access import Number
from noria.portal.pages.environments import environment_names
from noria.portal.pages.visits import Member, Visit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.errors import Refusal
from noria_core.jobs.resources import SlotRequest
from noria_core.paging import MAX_PAGE_SIZE, Paging
from noria_pipelines.cluster.overview import cluster_codes, list_nodes
from noria_pipelines.cluster.records import NodeSearch
from noria_pipelines.jobs import steering, submitting, watching
from noria_pipelines.jobs.records import JobChange, JobMove, JobSearch, LogPiece, LogQuery, NewJob

router = APIRouter()
_TAIL_BYTES = 64 << 10


@router.get("/jobs")
def jobs_page(visit: Member) -> Response:
    return visit.page("jobs/list.html", found=watching.list_jobs(visit.context, visit.query(JobSearch)))


@router.get("/new-job")
def new_job_page(visit: Member) -> Response:
    visit.context.require(Permission.SCRIPT)
    offered = {"clusters": cluster_codes(visit.identity), "environments": environment_names(visit)}
    return visit.page("jobs/new.html", 200, usual=SlotRequest(), **offered)


@router.post("/new-job")
def make_job(visit: Member) -> Response:
    visit.context.require(Permission.SCRIPT)
    lists = {"command": _command(visit), "datasets": visit.lines("datasets"), "env": _variables(visit)}
    job = submitting.submit_job(visit.context, visit.filled(NewJob, **lists))
    return visit.to(f"jobs/{job.id}")


@router.get("/jobs/{number}")
def job_page(visit: Member, number: Number) -> Response:
    job, query = watching.describe_job(visit.context, number), visit.query(LogQuery, offset=-_TAIL_BYTES)
    shards = visit.query(Paging).among(sorted(job.shards, key=lambda shard: shard.alert is None))
    if visit.is_partial:
        return visit.page("jobs/job.html", job=job, shards=shards, log=None)
    return visit.page(
        "jobs/job.html",
        job=job,
        shards=shards,
        log=watching.read_log(visit.context, number, query),
        shard=query.shard,
        clusters=cluster_codes(visit.identity),
        nodes=list_nodes(visit.identity, NodeSearch(page_size=MAX_PAGE_SIZE)).items,
    )


@router.get("/jobs/{number}/log")
def more_log(visit: Member, number: Number) -> Response:
    query = visit.query(LogQuery)
    piece = watching.read_log(visit.context, number, query)
    return visit.fragment("jobs/log.html", log=piece, shard=query.shard, log_url=visit.request.url.path)


@router.get("/jobs/{number}/log.txt")
def whole_log(visit: Member, number: Number) -> Response:
    query = visit.query(LogQuery)

    def texts(piece: LogPiece) -> Iterator[str]:
        yield piece.text
        while piece.more:
            piece = watching.read_log(visit.context, number, LogQuery(shard=query.shard, offset=piece.next))
            yield piece.text

    return StreamingResponse(
        texts(watching.read_log(visit.context, number, query)),
        media_type="text/plain",
        headers={"Content-Disposition": f'attachment; filename="job-{number}-shard-{query.shard}.txt"'},
    )


@router.post("/jobs/{number}/cancel")
def end_job(visit: Member, number: Number) -> Response:
    steering.cancel_job(visit.context, number)
    return visit.to(f"jobs/{number}", N_("The job is being cancelled."))


@router.post("/jobs/{number}/suspend")
def pause_job(visit: Member, number: Number) -> Response:
    steering.suspend_job(visit.context, number)
    return visit.to(f"jobs/{number}", N_("The job saves its work, and gives up its slots."))


@router.post("/jobs/{number}/resume")
def wake_job(visit: Member, number: Number) -> Response:
    steering.resume_job(visit.context, number)
    return visit.to(f"jobs/{number}", N_("The job is back in the queue."))


@router.post("/jobs/{number}/move")
def shift_job(visit: Member, number: Number) -> Response:
    steering.move_job(visit.context, number, visit.filled(JobMove))
    return visit.to(f"jobs/{number}", N_("It saves its work, and then moves."))


@router.post("/jobs/{number}/priority")
def save_priority(visit: Member, number: Number) -> Response:
    steering.change_job(visit.context, number, visit.filled(JobChange))
    return visit.to(f"jobs/{number}", N_("Saved."))


@router.post("/jobs/{number}/delete")
def drop_job(visit: Member, number: Number) -> Response:
    steering.delete_job(visit.context, number)
    return visit.to("jobs", N_("The job is deleted."))


def _command(visit: Visit) -> list[str]:
    try:
        return shlex.split(visit.field("command")) or [""]
    except ValueError:
        raise Refusal("The command has a quote that is not closed, or ends in a backslash.") from None


def _variables(visit: Visit) -> dict[str, str]:
    pairs = [line.partition("=") for line in visit.lines("env")]
    if not all(sign for _, sign, _ in pairs):
        raise Refusal("Write each environment variable as NAME=value.")
    return {name.strip(): value for name, _, value in pairs}

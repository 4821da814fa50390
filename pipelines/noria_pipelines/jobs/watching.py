"""Looking at a workspace's jobs, their logs and their outputs."""

import codecs
import os
import shutil
import zipfile
from pathlib import Path

from sqlalchemy import select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Cluster, Grant, Job
from noria_core.errors import Conflict, NotFound
from noria_core.files import staged_folder
from noria_core.jobs.folders import job_folder
from noria_core.jobs.regular import regular_files
from noria_core.paging import Page
from noria_pipelines.jobs.records import JobDetail, JobSearch, JobView, LogPiece, LogQuery, ShardRun
from noria_pipelines.jobs.views import job_view, shard_views
from noria_pipelines.registry.links import model_version_page

_LOG_PIECE_BYTES = 256 << 10
_MOST_RUNS = 100


@needs(Permission.READ)
def list_jobs(context: Context, search: JobSearch) -> Page[JobView]:
    query = context.select(Job).where(search.within(Job.name, Job.created_by)).order_by(Job.id.desc())
    with context.reading() as session:
        return search.of(
            session,
            query.filter_by(state=search.state) if search.state else query,
            lambda job: job_view(context, job, shard_views(job, session.get(Cluster, job.cluster), now())),
        )


@needs(Permission.READ)
def describe_job(context: Context, job_id: int) -> JobDetail:
    job, moment = get_job(context, job_id), now()
    with context.reading() as session:
        shards = shard_views(job, session.get(Cluster, job.cluster), moment)
        grants = list(session.scalars(select(Grant).filter_by(job_id=job.id).order_by(Grant.id.desc())))
    gpu_s = sum(one.gpus * ((one.ended_at or moment) - one.created_at).total_seconds() for one in grants)
    models = job.models and [
        model | {"url": model.get("version") and model_version_page(context, model["name"], model["version"])}
        for model in job.models
    ]
    return JobDetail.model_validate(
        dict(job_view(context, job, shards))
        | {name: job.request[name] for name in ("command", "built_in", "image")}
        | {"environment": (job.request.get("environment") or {}).get("name")}
        | {"datasets": list(job.request["datasets"]), "gpu_hours": gpu_s / 3600, "shards": shards}
        | {"runs": list(map(_run, grants[:_MOST_RUNS])), "models": models}
    )


@needs(Permission.READ)
def read_log(context: Context, job_id: int, query: LogQuery) -> LogPiece:
    job = get_job(context, job_id)
    if query.shard >= len(job.shards):
        raise NotFound(f"Job {job.id} has shards 0 to {len(job.shards) - 1}.")
    path = job_folder(context.folder, job.key).log(query.shard)
    if not path.exists():
        return LogPiece(text="", next=0, more=False, ended=job.state.ended)
    with path.open("rb") as log:
        size = log.seek(0, os.SEEK_END)
        start = log.seek(min(size, max(0, query.offset + size if query.offset < 0 else query.offset)))
        piece = log.read(_LOG_PIECE_BYTES)
    more = start + len(piece) < size
    # A character that is cut in two waits for the next piece.
    text, used = codecs.utf_8_decode(piece, "replace", job.state.ended and not more)
    return LogPiece(text=text, next=start + used, more=more, ended=job.state.ended)


@needs(Permission.READ)
def outputs_file(context: Context, job_id: int) -> Path:
    """A zip, with a folder for each shard if there are several."""
    job = get_job(context, job_id)
    if job.request["built_in"]:
        raise Conflict("The results of this job belong to its training, assignment or batch. Look there.")
    if not job.state.ended:
        raise Conflict(f"Job {job.id} has not ended, so its outputs are not complete.")
    folder = job_folder(context.folder, job.key)
    archive = folder.root / f"download-{job.id}" / f"job-{job.id}.zip"
    with context.lock(f"job.{job.id}"):
        if not archive.exists():
            with staged_folder(archive.parent) as draft, zipfile.ZipFile(draft / archive.name, "w") as packed:
                for shard in job.shards:
                    prefix = f"shard-{shard.number}/" if len(job.shards) > 1 else ""
                    _pack(folder.shard(shard.number).outputs, packed, prefix)
    return archive


def get_job(context: Context, job_id: int) -> Job:
    try:
        return context.get(Job, job_id)
    except NotFound:
        raise NotFound(f"There is no job {job_id} in this workspace.") from None


def _pack(outputs: Path, packed: zipfile.ZipFile, prefix: str) -> None:
    for name, file in regular_files(outputs):
        # The sandbox's own notes.
        if name.startswith(".noria-"):
            continue
        with packed.open(prefix + os.fsencode(name).decode(errors="replace"), "w", force_zip64=True) as entry:
            shutil.copyfileobj(file, entry)


def _run(grant: Grant) -> ShardRun:
    return ShardRun(
        shard=grant.number,
        node=grant.node,
        started_at=grant.created_at,
        ended_at=grant.ended_at,
        outcome=grant.outcome,
        reason=grant.notice or grant.reason,
    )

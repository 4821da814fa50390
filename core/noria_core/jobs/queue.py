"""Submitting, watching and cancelling jobs. The scheduler reads what is written here."""

from sqlalchemy import update

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Job, JobShard
from noria_core.jobs.admission import require_fit
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import Shard
from noria_core.jobs.records import JobRequest, JobState, JobStatus, Slot

INSUFFICIENT = "insufficient resources"
"""Begins the reason of a job that could not start at once, and would not wait."""


def lead_shard(context: Context, key: str) -> Shard:
    return Shard(job_folder(context.folder, key))


def submit(context: Context, request: JobRequest) -> int:
    """Queue the work and return the job's id. Work that has succeeded is not done again."""
    require_fit(context, request)
    with context.writing() as session:
        for earlier in session.scalars(context.select(Job).where(Job.key == request.key)):
            if earlier.state is JobState.SUCCEEDED:
                return earlier.id
            earlier.cancelled, earlier.revision = True, Job.revision + 1
        shards = [
            JobShard(workspace=context.workspace, number=number, state=JobState.WAITING, since=now())
            for number in range(request.shards)
        ]
        job = Job(
            workspace=context.workspace,
            key=request.key,
            name=request.name or request.key,
            request=request.model_dump(mode="json", exclude={"key", "name", "cluster", "priority"}),
            created_by=context.actor,
            cluster=request.cluster,
            priority=request.priority,
            state=JobState.WAITING,
            models=[] if request.built_in else None,
            shards=shards,
        )
        session.add(job)
    return job.id


def request_of(job: Job) -> JobRequest:
    return JobRequest(**job.request, key=job.key, name=job.name, cluster=job.cluster, priority=job.priority)


def wish(context: Context, job_id: int, **values: object) -> None:
    """Write what someone wants of a job, and have the scheduler look at it."""
    with context.writing() as session:
        which = update(Job).where(Job.id == job_id, Job.workspace == context.workspace)
        session.execute(which.values(revision=Job.revision + 1, **values))


def cancel(context: Context, job_id: int) -> None:
    """Ask the scheduler to end the job. One that has ended stays as it is."""
    wish(context, job_id, cancelled=True)


def status(context: Context, job_id: int) -> JobStatus:
    return status_of(context.get(Job, job_id))


def latest_status(context: Context, key: str) -> JobStatus | None:
    job = context.first(context.select(Job).where(Job.key == key).order_by(Job.id.desc()))
    return status_of(job) if job else None


def status_of(job: Job) -> JobStatus:
    grant, places = job.shards[0].grant, [shard.place for shard in job.shards if shard.place]
    waits = job.state in (JobState.WAITING, JobState.SUSPENDED)
    return JobStatus(
        id=job.id,
        state=job.state,
        reason=job.reason,
        place=min(places, default=None) if waits else None,
        slot=Slot(**grant.slot) if grant and not waits else None,
        refused=job.refused,
    )

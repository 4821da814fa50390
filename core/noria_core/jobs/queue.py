"""Submitting, watching and cancelling jobs. The scheduler reads what is written here."""

from noria_core.context import Context
from noria_core.database.tables import Job, JobShard
from noria_core.errors import Refusal
from noria_core.home import Home
from noria_core.jobs.node import node_capacity
from noria_core.jobs.protocol import Shard
from noria_core.jobs.records import JobRequest, JobState, JobStatus, Needs, Slot
from noria_core.settings import Settings


def shard_of(home: Home, workspace: str, key: str, number: int = 0) -> Shard:
    return Shard(home.workspace(workspace) / "jobs" / key / f"shard-{number}")


def require_fit(settings: Settings, needs: Needs) -> None:
    if short := node_capacity(settings).shortfall(needs):
        raise Refusal(f"This job can never start on this machine ({short}). Ask for less.")


def submit(context: Context, request: JobRequest) -> int:
    """Queue the work and return the job's id. Work that has succeeded is not done again."""
    require_fit(context.settings, request.needs)
    with context.writing() as session:
        for earlier in session.scalars(context.select(Job).where(Job.key == request.key)):
            if _status(earlier).state is JobState.SUCCEEDED:
                return earlier.id
            earlier.cancelled = True
        job = Job(
            workspace=context.workspace,
            key=request.key,
            command=list(request.command),
            needs=request.needs.model_dump(),
            created_by=context.actor,
            shards=[JobShard(workspace=context.workspace, number=0, state=JobState.WAITING)],
        )
        session.add(job)
    return job.id


def cancel(context: Context, job_id: int) -> None:
    """Ask the scheduler to end the job. One that has ended stays as it is."""
    context.update(context.get(Job, job_id), cancelled=True)


def status(context: Context, job_id: int) -> JobStatus:
    return _status(context.get(Job, job_id))


def latest_status(context: Context, key: str) -> JobStatus | None:
    job = context.first(context.select(Job).where(Job.key == key).order_by(Job.id.desc()))
    return _status(job) if job else None


def _status(job: Job) -> JobStatus:
    """A job stands where its least finished shard does."""
    order = [JobState.RUNNING, JobState.WAITING, JobState.FAILED, JobState.CANCELLED, JobState.SUCCEEDED]
    shard = min(job.shards, key=lambda shard: order.index(shard.state))
    slot = Slot(**shard.slot) if shard.slot else None
    return JobStatus(id=job.id, state=shard.state, reason=shard.reason, slot=slot)

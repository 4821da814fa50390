"""Cancelling, suspending, resuming, moving and deleting jobs. The scheduler carries out the first four."""

import shutil

from sqlalchemy import update

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Job, JobShard
from noria_core.errors import Conflict, Forbidden, NotFound, Refusal
from noria_core.jobs import queue
from noria_core.jobs.admission import require_fit, require_priority
from noria_core.jobs.folders import job_folder
from noria_core.jobs.records import JobRequest, Teamwork
from noria_core.nodes.inventory import get_node, within_reach
from noria_pipelines.jobs.records import JobChange, JobDetail, JobMove
from noria_pipelines.jobs.views import moves_of
from noria_pipelines.jobs.watching import describe_job, get_job


@needs(Permission.TRAIN)
def cancel_job(context: Context, job_id: int) -> JobDetail:
    return _wish(context, _steerable(context, job_id, "cancel"), "job.cancelled", cancelled=True)


@needs(Permission.TRAIN)
def suspend_job(context: Context, job_id: int) -> JobDetail:
    """It saves a checkpoint, and gives up its slots until it is resumed."""
    return _wish(context, _steerable(context, job_id, "suspend"), "job.suspended", suspended=True)


@needs(Permission.TRAIN)
def resume_job(context: Context, job_id: int) -> JobDetail:
    return _wish(context, _steerable(context, job_id, "resume"), "job.resumed", suspended=False)


@needs(Permission.TRAIN)
def change_job(context: Context, job_id: int, change: JobChange) -> JobDetail:
    job = _steerable(context, job_id, "cancel")
    require_priority(context, change.priority)
    return _wish(context, job, "job.changed", priority=change.priority)


@needs(Permission.TRAIN)
def move_job(context: Context, job_id: int, move: JobMove) -> JobDetail:
    """Running shards save a checkpoint and queue again. Shards that start together move together."""
    job = _steerable(context, job_id, "move")
    request = queue.request_of(job).model_copy(update={"cluster": move.cluster or job.cluster})
    shards = [one for one in job.shards if move.shard in (None, one.number) and not one.state.ended]
    if not shards:
        raise NotFound(f"Job {job.id} has no shard {move.shard} that could move.")
    if request.cluster != job.cluster and move.shard is not None:
        raise Refusal("Only a whole job moves to another cluster. Name no shard.")
    require_fit(context, request)
    left = {one.grant.node for one in shards if one.holding and one.grant and request.cluster == job.cluster}
    _require_destination(context, request, move.node, left, is_new=request.cluster != job.cluster)
    if move.node and request.teamwork is not Teamwork.TOGETHER:
        shards = [one for one in shards if not (one.holding and one.grant and one.grant.node == move.node)]
    with context.writing() as session:
        for shard in shards:
            grant = shard.holding
            leaves = grant.node if grant and grant.node in left and not move.node else None
            wish = {"grant": grant and grant.id, "from": leaves, "to": move.node}
            session.execute(update(JobShard).filter_by(id=shard.id).values(move=wish))
    return _wish(context, job, "job.moved", cluster=request.cluster)


@needs(Permission.TRAIN)
def delete_job(context: Context, job_id: int) -> None:
    """With its logs, checkpoints and outputs. What it registered stays, and so do its GPU-hours."""
    job = _steerable(context, job_id, "delete")
    with context.writing() as session:
        session.delete(session.get_one(Job, job.id))
    context.audit("job.deleted", job.name, job=job.id)
    if queue.latest_status(context, job.key) is None:
        shutil.rmtree(job_folder(context.folder, job.key).root, ignore_errors=True)


def _require_destination(
    context: Context, request: JobRequest, node: str | None, left: set[str], *, is_new: bool
) -> None:
    with context.reading() as session:
        nodes = within_reach(session, request.cluster)
        ready = {one.name for one in nodes if one.takes_jobs and request.cluster in one.serves}
        if node and get_node(session, node).name not in ready:
            raise Conflict(f'The node "{node}" takes no jobs of the cluster "{request.cluster}" just now.')
    if node:
        if left == {node}:
            raise Conflict(f'It runs on "{node}" already.')
        require_fit(context, request, only={node})
    elif not is_new:
        if not left:
            raise Refusal("It waits, and starts on whichever node has room. Name a node or a cluster.")
        if not ready - left:
            raise Conflict(f'The cluster "{request.cluster}" has no other node that takes jobs.')
        require_fit(context, request, only=ready - left)


def _steerable(context: Context, job_id: int, move: str) -> Job:
    job = get_job(context, job_id)
    if job.created_by != context.actor and not context.may(Permission.PRIORITISE):
        raise Forbidden(f"Job {job.id} is someone else's. An admin of the workspace may steer it.")
    if move in moves_of(context, job):
        return job
    if move == "delete" and job.request["built_in"]:
        raise Conflict(
            f"Job {job.id} belongs to a training, an assignment, a batch or a lane, and goes with that."
        )
    if move == "delete" and job.state.ended:
        raise Conflict(f"The models of job {job.id} are being registered. Try again in a moment.")
    wished = "cancelled" if job.cancelled else "suspended" if job.suspended else job.state
    state = job.state if job.state.ended else wished
    raise Conflict(f'Job {job.id} is in the state "{state}", which does not allow this.')


def _wish(context: Context, job: Job, action: str, **values: object) -> JobDetail:
    queue.wish(context, job.id, **values)
    context.audit(action, job.name, job=job.id)
    return describe_job(context, job.id)

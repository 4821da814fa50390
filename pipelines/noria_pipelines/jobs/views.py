"""A job as people see it: how far it is, when it will finish, and which of its shards need a look."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean, median

from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.tables import Cluster, Job, JobShard
from noria_core.jobs.queue import request_of, status_of
from noria_core.jobs.records import JobRequest, JobState, Progress, Slot, Teamwork
from noria_pipelines.jobs.records import Alert, JobView, ShardView

_SLOWER = 2
_FAIR_TRIAL_S = 60
_FURTHEST = timedelta(days=3650)


def moves_of(context: Context, job: Job) -> tuple[str, ...]:
    is_theirs = job.created_by == context.actor or context.may(Permission.PRIORITISE)
    if not (is_theirs and context.may(Permission.TRAIN)):
        return ()
    if job.state.ended:
        return () if job.request["built_in"] or job.models is None else ("delete",)
    return () if job.cancelled else ("cancel", "resume") if job.suspended else ("cancel", "suspend", "move")


def shard_views(job: Job, cluster: Cluster | None, now: datetime) -> list[ShardView]:
    request = request_of(job)
    paces = [pace for shard in job.shards if (pace := _pace(shard))]
    lengths = [shard.held_s for shard in job.shards if shard.state is JobState.SUCCEEDED and shard.held_s]
    return [
        ShardView.model_validate(
            {
                "number": shard.number,
                "state": shard.state,
                "reason": shard.reason,
                "place": shard.place,
                "slot": shard.grant and Slot(**shard.grant.slot),
                "stopping": bool(shard.holding and shard.holding.notice),
                "waited_s": shard.seconds(JobState.WAITING, now),
                "ran_s": shard.seconds(JobState.RUNNING, now),
                "progress": shard.progress,
                "finish_at": _finish_at(shard, now),
                "usage": shard.usage,
                "alert": _alert(shard, cluster, paces, lengths, now)
                if cluster and _matters(request, shard)
                else None,
            }
        )
        for shard in job.shards
    ]


def job_view(context: Context, job: Job, shards: Sequence[ShardView]) -> JobView:
    request = request_of(job)
    counted = shards if request.teamwork is Teamwork.APART else shards[:1]
    unfinished = [shard.finish_at for shard in counted if not shard.state.ended]
    running = [shard for shard in job.shards if shard.holding]
    return JobView.model_validate(
        {
            **{name: getattr(job, name) for name in JobView.model_fields if hasattr(Job, name)},
            "place": status_of(job).place,
            "needs": request.needs,
            "teamwork": request.teamwork,
            "shard_count": len(shards),
            "running_shards": len(running),
            "nodes": sorted({shard.grant.node for shard in running if shard.grant}),
            "done": _done(counted),
            "metrics": next((s.progress.metrics for s in shards if s.progress and s.progress.metrics), {}),
            "finish_at": max(filter(None, unfinished), default=None) if all(unfinished) else None,
            "alerts": sorted({shard.alert for shard in shards if shard.alert}),
            "moves": moves_of(context, job),
        }
    )


def _done(shards: Sequence[ShardView]) -> float | None:
    def part(shard: ShardView) -> float:
        if shard.state is JobState.SUCCEEDED:
            return 1
        progress = shard.progress
        return min(1, progress.step / progress.total) if progress and progress.total else 0

    is_known = any(s.state is JobState.SUCCEEDED or (s.progress and s.progress.total) for s in shards)
    return fmean(map(part, shards)) if is_known else None


def _pace(shard: JobShard) -> float | None:
    """Steps a second, since it last started."""
    grant = shard.holding
    if not (grant and grant.first_step_at and shard.progress and shard.progress_at):
        return None
    seconds = (shard.progress_at - grant.first_step_at).total_seconds()
    steps: float = shard.progress["step"] - grant.first_step
    return steps / seconds if steps > 0 and seconds > 0 else None


def _finish_at(shard: JobShard, now: datetime) -> datetime | None:
    progress = shard.progress and Progress(**shard.progress)
    if not (progress and progress.total and shard.progress_at and (pace := _pace(shard))):
        return None
    left_s = max(0, progress.total - progress.step) / pace
    return (
        max(now, shard.progress_at + timedelta(seconds=left_s))
        if left_s < _FURTHEST.total_seconds()
        else None
    )


def _matters(request: JobRequest, shard: JobShard) -> bool:
    """A job does not wait for its helpers, nor for shards that it may grow by. A lane never runs too long."""
    if request.endless and shard.holding:
        return False
    return request.teamwork is Teamwork.APART or shard.number < request.at_once or bool(shard.holding)


def _alert(
    shard: JobShard, cluster: Cluster, paces: Sequence[float], lengths: Sequence[float], now: datetime
) -> Alert | None:
    for_s = (now - shard.since).total_seconds()
    if shard.state is JobState.WAITING:
        return Alert.LONG_WAIT if for_s > cluster.long_wait_s else None
    if not shard.holding:
        return None
    if shard.progress_at and min(for_s, (now - shard.progress_at).total_seconds()) > cluster.long_wait_s:
        return Alert.STALLED
    ran_s, pace = shard.seconds(JobState.RUNNING, now), _pace(shard)
    lags = (pace and pace * _SLOWER < median(paces)) or (lengths and ran_s > _SLOWER * median(lengths))
    if lags and for_s > _FAIR_TRIAL_S:
        return Alert.SLOW
    return Alert.LONG_RUN if ran_s > cluster.long_run_s else None

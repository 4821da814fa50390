"""Keeping each model's own lanes at the number that each gateway asks for.

The jobs in the database are all the state there is, so a portal that restarts carries on from them.
"""

import secrets
import shutil
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Job, Listing
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.lanes import LaneSpec
from noria_core.gateway.plans import Placement
from noria_core.gateway.status import Demand, GatewayStatus
from noria_core.jobs import queue
from noria_core.jobs.records import JobRequest, JobState
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.market.gateway import gateway_demands
from noria_pipelines.market.lane_jobs import (
    JOINING,
    gateway_of,
    has_failed,
    lane_jobs,
    lane_request,
    lane_spec,
    setback,
)

# Failures stay for their logs, and to count. So many of them make the longest pause.
_FAILURES_KEPT, _FAILURES_STAY = 7, timedelta(hours=1)


def tend_lanes(settings: Settings) -> None:
    """While a gateway is down its lanes stay as they are. They join it again when it is back."""
    try:
        statuses = gateway_demands(settings)
    except NoriaError:
        return
    for gateway, status in statuses.items():
        follow_demand(settings, status, gateway)


def follow_demand(settings: Settings, status: GatewayStatus, gateway: int = 1) -> None:
    demands = {one.scene_id: one.demand for one in status.models.values() if one.demand and one.demand.lanes}
    with transaction(settings, writing=False) as session:
        jobs = {
            scene_id: own
            for scene_id, all_ in lane_jobs(session).items()
            if (own := [job for job in all_ if gateway_of(job, settings) == gateway])
        }
        listings = list(session.scalars(select(Listing).where(Listing.scene_id.in_(demands))))
    for listing in listings:
        lanes = _Lanes(Context(settings, SERVICE_USER, listing.workspace), jobs.pop(listing.scene_id, []))
        joined = sum(lane.scene_id == listing.scene_id for lane in status.lanes)
        lanes.follow(listing, demands[listing.scene_id], joined, gateway)
        lanes.clear_away()
    for unwanted in jobs.values():
        lanes = _Lanes(Context(settings, SERVICE_USER, unwanted[0].workspace), unwanted)
        lanes.cancel(lanes.live)
        lanes.clear_away()


class _Lanes:
    """One model's jobs."""

    def __init__(self, context: Context, jobs: list[Job]) -> None:
        self._context, self._jobs = context, jobs
        live = (job for job in jobs if not (job.state.ended or job.cancelled))
        self.live = sorted(live, key=lambda job: not _runs(job))

    def follow(self, listing: Listing, demand: Demand, joined: int, gateway: int) -> None:
        placement, spec = Placement(**listing.placement), lane_spec(self._context, listing, gateway)
        try:
            pinned = lane_request(self._context, listing, placement, demand, gateway)
        except Refusal:
            # The model's page says why. Lanes that run are still better than none.
            return self.cancel(self.live[min(demand.lanes, placement.most_lanes) :])
        kept, missing = [], []
        for number in range(min(demand.lanes, placement.most_lanes)):
            request = pinned.model_copy(update={"spare": number >= placement.fewest_lanes})
            able = (job for job in self.live if job not in kept and self._will_do(job, request, spec))
            if job := next(able, None):
                kept.append(job)
            else:
                missing.append(request)
        surplus = [job for job in self.live if job not in kept]
        self.cancel([job for job in surplus if not _runs(job)])
        if not (missing and self._start(missing, spec)):
            self._retire([job for job in surplus if _runs(job)], kept, joined)
        return None

    def cancel(self, jobs: list[Job]) -> None:
        for job in jobs:
            queue.cancel(self._context, job.id)

    def clear_away(self) -> None:
        recent = [
            j for j in self._jobs if has_failed(j) and j.ended_at and now() - j.ended_at < _FAILURES_STAY
        ]
        for job in self._jobs:
            if job.state.ended and job not in recent[-_FAILURES_KEPT:]:
                shutil.rmtree(queue.lead_shard(self._context, job.key).job.root, ignore_errors=True)
                with self._context.writing() as session:
                    session.delete(session.get_one(Job, job.id))

    def _will_do(self, job: Job, wanted: JobRequest, spec: LaneSpec) -> bool:
        """A slot of up to twice the memory is not worth a restart."""
        has, needs = queue.request_of(job), wanted.needs
        terms = [(one.cluster, one.spare, one.local, one.needs.cpus) for one in (has, wanted)]
        sizes = (has.needs.memory_mb, needs.memory_mb), (has.needs.gpu_memory_mb, needs.gpu_memory_mb)
        if terms[0] == terms[1] and all(least <= size <= 2 * least for size, least in sizes):
            with suppress(OSError, ValueError):
                return LaneSpec(**queue.lead_shard(self._context, job.key).spec()) == spec
        return False

    def _start(self, requests: list[JobRequest], spec: LaneSpec) -> bool:
        if (pause := setback(self._jobs, requests[0])) and now() < pause.until:
            return False
        for request in requests:
            key = f"{request.key}-{secrets.token_hex(6)}"
            # Only the spec holds the token. People see a job's command and variables, and never its spec.
            (shard := queue.lead_shard(self._context, key)).create(spec.model_dump())
            try:
                queue.submit(self._context, request.model_copy(update={"key": key}))
            except BaseException:
                shutil.rmtree(shard.job.root, ignore_errors=True)
                raise
        return True

    def _retire(self, old: list[Job], new: list[Job], joined: int) -> None:
        """Old lanes answer until the new ones do. If those lack the room, one old lane at a time makes it."""
        running = [job for job in self._jobs if _runs(job)]
        is_young = any(_runs(job) and now() - job.shards[0].since < JOINING for job in new)
        if is_young and joined < len(running):
            return
        if all(map(_runs, new)):
            self.cancel(old)
        elif not any(job.cancelled for job in running):
            self.cancel(old[-1:])


def _runs(job: Job) -> bool:
    return job.state is JobState.RUNNING

"""The jobs that a model's demand for lanes comes to, and those that it has."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import known_secrets
from noria_core.context import Context
from noria_core.database.tables import Job, Listing, Node
from noria_core.errors import Refusal
from noria_core.gateway.lanes import LANE_COMMAND, LaneSpec, lane_token
from noria_core.gateway.plans import Placement
from noria_core.gateway.status import Demand
from noria_core.jobs.admission import require_fit
from noria_core.jobs.records import JobRequest, Needs
from noria_core.model_folders import environment_of
from noria_core.nodes.clusters import HEAD, Health
from noria_core.nodes.inventory import get_cluster, is_local, within_reach
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.market.gateway import model_name
from noria_pipelines.market.offers import folder_of, offered_version

JOINING = timedelta(minutes=1)
"""A lane that has had its slot for this long should have joined the gateway."""
_PREFIX = "lane-"
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=5), timedelta(minutes=5)


@dataclass(frozen=True)
class Setback:
    """Lanes like the wanted ones have failed, so the next one waits."""

    last: Job
    until: datetime


def lane_jobs(session: Session) -> dict[int, list[Job]]:
    """By scene, the oldest first."""
    found = defaultdict(list)
    query = select(Job).where(Job.key.startswith(_PREFIX), Job.created_by == SERVICE_USER).order_by(Job.id)
    for job in session.scalars(query):
        if job.request["spread"].startswith(_PREFIX):
            found[int(job.request["spread"].removeprefix(_PREFIX))].append(job)
    return dict(found)


def gateway_of(job: Job, settings: Settings) -> int:
    """The first one retires the lanes of those that the settings no longer have."""
    named = re.match(rf"{_PREFIX}[0-9]+-g([0-9]+)-", job.key)
    return int(named[1]) if named and int(named[1]) <= settings.gateways else 1


def has_failed(job: Job) -> bool:
    """A lane has no other reason to end unasked."""
    return job.state.ended and not job.cancelled


def setback(jobs: list[Job], wanted: JobRequest) -> Setback | None:
    asked = wanted.cluster, wanted.needs
    ends = [
        (job.ended_at, job)
        for job in jobs
        if job.ended_at and has_failed(job) and (job.cluster, Needs(**job.request["needs"])) == asked
    ]
    if not ends:
        return None
    at, last = max(ends, key=lambda end: end[0])
    return Setback(last, at + min(_FIRST_PAUSE * 2 ** min(len(ends) - 1, 10), _LONGEST_PAUSE))


def lane_spec(context: Context, listing: Listing, gateway: int) -> LaneSpec:
    """The gateway's own port, because the portal passes no upgraded connection on."""
    settings = context.settings
    address = settings.gateway_urls[gateway - 1]
    if settings.listen.is_unspecified and settings.redis_url:
        with context.reading() as session:
            address = f"http://{session.get_one(Node, HEAD).address}:{settings.gateway_ports[gateway - 1]}"
    token = lane_token(known_secrets(settings.paths).gateway_token, listing.scene_id)
    return LaneSpec(gateway=address, name=model_name(listing), scene_id=listing.scene_id, token=token)


def lane_request(
    context: Context, listing: Listing, placement: Placement, demand: Demand, gateway: int = 1
) -> JobRequest:
    """A pinned lane, with a share of a GPU if there is one to have. Refuses what could never start."""
    request = JobRequest(
        key=f"{_PREFIX}{listing.scene_id}-g{gateway}",
        name=f"Lane: {listing.scene.code}",
        command=LANE_COMMAND,
        needs=Needs(cpus=placement.cpus, memory_mb=demand.memory_mb),
        cluster=placement.cluster,
        environment=environment_of(folder_of(context, offered_version(listing, None))),
        built_in=True,
        endless=True,
        spread=f"{_PREFIX}{listing.scene_id}",
        local=context.settings.listen.is_loopback,
    )
    nodes = _reachable(context, request)
    require_fit(context, request)
    if not (placement.gpu and demand.gpu_memory_mb):
        return request
    needs = request.needs.model_copy(update={"gpu_memory_mb": demand.gpu_memory_mb})
    on_gpu = request.model_copy(update={"needs": needs})
    # A GPU that is merely busy is worth the wait, and one on a node that is out of service is not.
    in_service = {node.name for node in nodes if not node.suspended and node.health is not Health.UNHEALTHY}
    try:
        require_fit(context, on_gpu, only=in_service)
    except Refusal:
        return request
    return on_gpu


def _reachable(context: Context, request: JobRequest) -> list[Node]:
    with context.reading() as session:
        nodes = within_reach(session, get_cluster(session, request.cluster).code)
    if nodes and request.local and not any(map(is_local, nodes)):
        raise Refusal(
            f'The gateway listens on loopback, where no node of the cluster "{request.cluster}" reaches it. '
            "Change the setting listen."
        )
    return nodes

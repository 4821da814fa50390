"""How models are served now: the gateway's word, beside the plans and the lanes' jobs."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Cluster, Job, Listing, Scene, Training
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.plans import Loading, Placement, Traffic
from noria_core.gateway.status import Demand, GatewayStatus, LaneStatus, ModelStatus, Tier, VersionStatus
from noria_core.jobs.records import JobState, Slot
from noria_core.settings import Settings
from noria_core.states import ListingState, ListingType
from noria_pipelines.market.gateway import gateway_status, model_name
from noria_pipelines.market.lane_jobs import JOINING, Setback, lane_jobs, lane_request, setback
from noria_pipelines.market.listings import get_owned
from noria_pipelines.market.offers import shares_of
from noria_pipelines.market.serving_records import (
    Budget,
    LaneState,
    ListingServing,
    ModelServing,
    OwnLane,
    ServedVersion,
    ServingOverview,
    ServingSearch,
)


@needs(Permission.READ)
def describe_serving(context: Context, name: str) -> ListingServing:
    listing, status = get_owned(context, name), _status(context.settings)
    trained = select(Training.model_version).filter_by(scene_id=listing.scene_id)
    with context.reading() as session:
        jobs, numbers = lane_jobs(session), set(session.scalars(trained))
        clusters = tuple(session.scalars(select(Cluster.code).order_by(Cluster.code)))
    others = {number for number in numbers if number} - {listed.version for listed in listing.versions}
    return ListingServing(
        **dict(_model(context.settings, listing, status or GatewayStatus(), jobs)),
        gateway_up=status is not None,
        other_versions=tuple(sorted(others, reverse=True)),
        previous_version=listing.earlier[-1] if listing.earlier else None,
        clusters=clusters,
    )


@needs(Permission.READ)
def serving_overview(context: Context, identity: Identity, search: ServingSearch) -> ServingOverview:
    settings, known, sees_all = context.settings, _status(context.settings), identity.platform_admin
    status, query = known or GatewayStatus(), select(Listing) if sees_all else context.select(Listing)
    query = query.filter_by(state=ListingState.PUBLISHED, type=ListingType.API)
    with context.reading() as session:
        listings, jobs = list(session.scalars(query)), lane_jobs(session)
        sought = set(session.scalars(select(Scene.id).where(search.within(Scene.name, Scene.code))))
    views = {listing.scene_id: _model(settings, listing, status, jobs) for listing in listings}
    models = dict(sorted(views.items(), key=lambda pair: (-pair[1].calls_per_s, pair[1].model)))
    tiers, shared = Counter(one.tier for one in views.values()), [x for x in status.lanes if not x.scene_id]
    cards = (gpu for some in jobs.values() for job in some if (slot := _slot(job)) for gpu in slot.gpus)
    problems = [problem for one in models.values() for problem in one.problems]
    return ServingOverview(
        gateway_up=known is not None,
        all_workspaces=sees_all,
        tiers={tier: tiers[tier] for tier in Tier},
        calls_per_s=sum(one.calls_per_s for one in views.values()),
        memory=Budget(used_mb=sum(lane.memory_mb for lane in shared), budget_mb=settings.gateway_memory_mb),
        gpu_memory=Budget(used_mb=sum(g.memory_mb for g in cards), budget_mb=settings.gateway_gpu_memory_mb),
        shared_lanes=tuple(shared),
        with_lanes=tuple(one for one in models.values() if one.lanes),
        problems=(*problems, *(_general_problems(status) if sees_all else ())),
        models=search.among(
            [m for id_, m in models.items() if id_ in sought and search.tier in (None, m.tier)]
        ),
    )


def _status(settings: Settings) -> GatewayStatus | None:
    with suppress(NoriaError):
        return gateway_status(settings)
    return None


def _general_problems(status: GatewayStatus) -> list[str]:
    """They may name any workspace's model. A version that did not load is among its model's problems."""
    told = [why.strip().rstrip(".") for versions in status.failed.values() for why in versions.values()]
    return [problem for problem in status.problems if not any(why in problem for why in told)]


def _model(
    settings: Settings, listing: Listing, status: GatewayStatus, jobs: dict[int, list[Job]]
) -> ModelServing:
    name, placement, own = model_name(listing), Placement(**listing.placement), jobs.get(listing.scene_id, [])
    seen, failed = status.models.get(name) or ModelStatus(scene_id=0), status.failed.get(name, {})
    versions = tuple(_versions(listing, seen, failed))
    lanes = tuple(_lanes(own, [lane for lane in status.lanes if lane.scene_id == listing.scene_id]))
    problems = [f'Version {number} of "{name}" did not load: {why}' for number, why in failed.items()]
    most = placement.most_lanes * settings.gateways
    wanted, pause = min(seen.demand.lanes, most) if seen.demand else 0, None
    if seen.demand and wanted > sum(lane.state is not LaneState.STOPPING for lane in lanes):
        pause, problem = _hindrance(Context(settings, "", listing.workspace), listing, seen.demand, own)
        problems += [problem] if problem else []
    if seen.demand:
        problems += _strays(name, own, lanes)
    return ModelServing(
        model=name,
        workspace=listing.workspace,
        code=listing.scene.code,
        name=listing.scene.name,
        version=listing.live_version,
        tier=max((one.tier for one in versions), key=list(Tier).index) if name in status.models else None,
        unloaded=placement.loading_at(now()) is Loading.UNLOADED,
        memory_mb=sum(one.memory_mb or 0 for one in versions if one.tier is not Tier.COLD),
        calls_per_s=seen.calls_per_s,
        waiting=seen.waiting,
        versions=versions,
        traffic=Traffic(**listing.traffic),
        shadow=seen.shadow,
        placement=placement,
        wanted_lanes=wanted,
        lanes=lanes,
        failed_job=pause.last.id if pause else None,
        retry_at=pause.until if pause else None,
        problems=tuple(problems),
    )


def _hindrance(
    context: Context, listing: Listing, demand: Demand, jobs: list[Job]
) -> tuple[Setback | None, str | None]:
    """Why a lane that is wanted has no job."""
    name = model_name(listing)
    try:
        pause = setback(jobs, lane_request(context, listing, Placement(**listing.placement), demand))
    except Refusal as refusal:
        return None, f'"{name}" cannot have a lane of its own: {refusal}'
    if pause is None:
        return None, None
    if not (why := pause.last.reason.rstrip(".")):
        return pause, f'A lane of "{name}" ended unasked, and another starts after a pause.'
    return pause, f'A lane of "{name}" failed, and another starts after a pause: {why}.'


def _strays(name: str, jobs: list[Job], lanes: tuple[OwnLane, ...]) -> list[str]:
    late = {job.id for job in jobs if now() - job.shards[0].since > JOINING}
    nodes = {
        one.slot.node for one in lanes if one.slot and one.state is LaneState.STARTING and one.job in late
    }
    return [
        f'A lane of "{name}" has not joined the gateway. Check that the node "{node}" reaches its port.'
        for node in sorted(nodes)
    ]


def _versions(listing: Listing, seen: ModelStatus, failed: dict[int, str]) -> Iterator[ServedVersion]:
    traffic, shares = Traffic(**listing.traffic), shares_of(listing)
    for number in sorted((listed.version for listed in listing.versions), reverse=True):
        yield ServedVersion(
            **dict(seen.versions.get(number) or VersionStatus()),
            version=number,
            live=number == listing.live_version,
            percent=shares.get(number, 0),
            shadow=number == traffic.shadow,
            aliases=tuple(sorted(alias for alias, target in traffic.aliases.items() if target == number)),
            problem=failed.get(number),
        )


def _lanes(jobs: list[Job], joined: list[LaneStatus]) -> Iterator[OwnLane]:
    """The gateway knows a lane by its node, and on one node the older jobs are those that have joined."""
    for job in (job for job in jobs if not job.state.ended):
        slot, grant = _slot(job), job.shards[0].holding
        seen = next((lane for lane in joined if slot and lane.node == slot.node), None)
        joined = [lane for lane in joined if lane is not seen]
        if job.cancelled or (grant and grant.notice):
            state = LaneState.STOPPING
        elif job.state is JobState.RUNNING:
            state = LaneState.RUNNING if seen else LaneState.STARTING
        else:
            state = LaneState(job.state)
        reason = (grant and grant.notice) or (seen.note if seen else job.reason)
        yield OwnLane(job=job.id, state=state, pinned=not job.request["spare"], slot=slot, reason=reason)


def _slot(job: Job) -> Slot | None:
    grant = job.shards[0].holding
    return Slot(**grant.slot) if grant else None

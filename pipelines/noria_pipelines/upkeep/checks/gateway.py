"""Listings against the gateway: its snapshot is current, each model is whole, and the live one answers."""

from collections.abc import Iterator
from functools import partial

from noria_core.context import Context
from noria_core.database.tables import ListedVersion, Listing
from noria_core.gateway.snapshot import Snapshot, read_snapshot
from noria_core.settings import Settings
from noria_core.states import ListingState, ListingType
from noria_pipelines.market.gateway import current_snapshot, gateway_status, model_name, update_gateway
from noria_pipelines.market.offers import folder_of, is_whole
from noria_pipelines.market.publishing import list_version
from noria_pipelines.scenes.lookup import scene_lock
from noria_pipelines.upkeep.checks.faults import Fault, lasting

WRITING_S, LOADING_S = 5.0, 30.0


def check_snapshot(settings: Settings) -> Iterator[Fault]:
    if differing := lasting(partial(_differences, settings), WRITING_S):
        parts = ", ".join(sorted({part for part, _ in differing}))
        problem = f"It differs from the database in: {parts}."
        yield Fault("snapshot", problem, "Write it again.", partial(update_gateway, settings))
    gateway_status(settings)


def check_listings(context: Context) -> Iterator[Fault]:
    for listing in context.all(context.select(Listing).order_by(Listing.id)):
        # Building takes the scene's lock itself.
        for number in _damaged(context, listing):
            build = partial(_build, context, listing.scene.code, number)
            problem = "Its Bento is missing or damaged."
            yield Fault(f"{listing.scene.code} v{number}", problem, "Build it again from MLflow.", build)
    for name, live, why in sorted(lasting(partial(_unserved, context), LOADING_S)):
        problem = f"The gateway does not serve version {live}, which is live. {why}".strip()
        yield Fault(name, problem, "Have it loaded again.", partial(update_gateway, context.settings))


def _differences(settings: Settings) -> set[tuple[str, str]]:
    try:
        stored = read_snapshot(settings.paths)
    except ValueError:
        return {("everything, since it cannot be read", "")}
    ours, theirs = _entries(current_snapshot(settings)), _entries(stored)
    return {key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)}


def _entries(snapshot: Snapshot) -> dict[tuple[str, str], object]:
    """The database returns rows in any order."""
    return {
        **{
            ("routes", one.name): one.model_dump() | {"earlier_names": set(one.earlier_names)}
            for one in snapshot.routes
        },
        **{("keys", one.digest): one for one in snapshot.keys},
        **{("limits", str(number)): one for number, one in snapshot.limits.items()},
    }


def _damaged(context: Context, listing: Listing) -> list[int]:
    with scene_lock(context, listing.scene_id):
        versions = context.all(context.select(ListedVersion).filter_by(listing_id=listing.id))
        return [one.version for one in versions if not is_whole(folder_of(context, one))]


def _build(context: Context, code: str, number: int) -> None:
    list_version(context, code, number)
    update_gateway(context.settings)


def _unserved(context: Context) -> set[tuple[str, int, str]]:
    query = context.select(Listing).filter_by(state=ListingState.PUBLISHED, type=ListingType.API)
    if not (listings := context.all(query)):
        return set()
    status = gateway_status(context.settings)
    unloaded = {name for name, model in status.models.items() if model.unloaded}
    return {
        (one.scene.code, one.live_version, status.failed.get(name, {}).get(one.live_version, ""))
        for one in listings
        if status.serving.get(name := model_name(one)) != one.live_version and name not in unloaded
    }

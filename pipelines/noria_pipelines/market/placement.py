"""When a model is loaded, and how many lanes of its own it may have."""

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Listing
from noria_core.errors import NoriaError, Refusal
from noria_core.gateway.plans import Loading, Placement
from noria_core.gateway.status import Demand
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.lane_jobs import lane_request
from noria_pipelines.market.serving_records import ListingServing, PlacementChange
from noria_pipelines.market.serving_status import describe_serving
from noria_pipelines.market.traffic import get_operated, require_loaded
from noria_pipelines.scenes.lookup import scene_lock
from noria_pipelines.shelves.confinement import shelves_of


@needs(Permission.PUBLISH)
def place_model(context: Context, name: str, change: PlacementChange) -> ListingServing:
    """Loading holds only if the live version loads. Any other change holds even with the gateway down."""
    with scene_lock(context, get_operated(context, name).scene_id):
        listing = get_operated(context, name)
        before = Placement(**listing.placement)
        after = _changed(before, change)
        if after.fewest_lanes and shelves_of(context, listing):
            raise Refusal(
                "A model with a shelf has no lanes of its own, since the shelf stays on this machine."
            )
        if _asks_for_more(before, after):
            # The memory that a lane needs is known only once the gateway asks for one.
            lane_request(context, listing, after, Demand(lanes=1, memory_mb=1))
        _apply(context, listing, before, after)
    differing = {field for field, value in after if value != getattr(before, field)}
    if differing:
        context.audit(
            "serving.placed", listing.scene.code, **after.model_dump(mode="json", include=differing)
        )
    return describe_serving(context, name)


def _changed(placement: Placement, change: PlacementChange) -> Placement:
    given = {field: value for field, value in change if value is not None}
    implied: dict[str, object] = {"most_lanes": max(placement.most_lanes, change.fewest_lanes or 0)}
    if change.timetable:
        implied["loading"] = Loading.TIMETABLE
    elif change.timetable is not None and placement.loading is Loading.TIMETABLE:
        implied["loading"] = Loading.ON_DEMAND
    return Placement.checked(dict(placement) | implied | given)


def _asks_for_more(before: Placement, after: Placement) -> bool:
    """A cluster that has shrunk must not keep anyone from unloading or unpinning."""
    moved = (before.cluster, before.cpus) != (after.cluster, after.cpus)
    return moved or after.fewest_lanes > before.fewest_lanes


def _apply(context: Context, listing: Listing, before: Placement, after: Placement) -> None:
    context.update(listing, placement=after.model_dump(mode="json", exclude_defaults=True))
    if after.loading_at(now()) is not Loading.LOADED or before.loading_at(now()) is Loading.LOADED:
        return refresh_gateway(context.settings)
    try:
        return require_loaded(context, listing, listing.live_version)
    except NoriaError:
        context.update(listing, placement=listing.placement)
        refresh_gateway(context.settings)
        raise

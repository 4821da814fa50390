"""The models on the market."""

from datetime import timedelta
from pathlib import Path

from sqlalchemy import Select, func, select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Listing, Scene, Usage
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.paging import Page
from noria_core.settings import Service
from noria_core.states import ListingState, ListingType, Move
from noria_pipelines.market.gateway import model_name
from noria_pipelines.market.records import ListingSearch, ListingView, Verification
from noria_pipelines.moves import offered
from noria_pipelines.scenes.lookup import find_scene


@needs(Permission.CALL)
def list_listings(context: Context, search: ListingSearch) -> Page[ListingView]:
    """Those that are published."""
    query = context.select(Listing).filter_by(state=ListingState.PUBLISHED).join(Scene)
    query = query.where(search.within(Scene.name, Scene.code))
    if search.kind:
        query = query.where(Scene.kind == search.kind)
    first = (
        _week_calls(Listing.scene_id).scalar_subquery() if search.order == "calls" else Listing.published_at
    )
    with context.reading() as session:
        return search.of(session, query.order_by(first.desc(), Listing.id), lambda row: view_of(context, row))


@needs(Permission.CALL)
def describe_listing(context: Context, name: str) -> ListingView:
    return view_of(context, get_listing(context, name))


def listing_of(context: Context, scene_id: int | None) -> Listing | None:
    return context.first(context.select(Listing).filter_by(scene_id=scene_id))


def get_listing(context: Context, name: str) -> Listing:
    """Only those who build models see one that has been closed."""
    scene = find_scene(context, name)
    listing = scene and listing_of(context, scene.id)
    if listing and (listing.state is ListingState.PUBLISHED or context.may(Permission.READ)):
        return listing
    raise NotFound(f'No model called "{name}" is published.')


def get_owned(context: Context, name: str) -> Listing:
    """For whatever changes a listing, or shows what only its own workspace may see."""
    listing = get_listing(context, name)
    if listing.workspace != context.workspace:
        raise Forbidden(f'"{name}" belongs to another workspace.')
    return listing


def get_published(context: Context, name: str) -> Listing:
    listing = get_listing(context, name)
    if listing.state is not ListingState.PUBLISHED:
        raise Conflict(f'The service of "{name}" is closed. Publish a version to open it.')
    return listing


def get_served(context: Context, name: str) -> Listing:
    listing = get_published(context, name)
    if listing.type is not ListingType.API:
        raise Conflict(f'"{name}" is published as an SDK, so the gateway does not answer for it.')
    return listing


def live_folder(context: Context, listing: Listing) -> Path:
    """The model folder that the gateway answers from."""
    live = next(listed for listed in listing.versions if listed.version == listing.live_version)
    return context.settings.paths.root / live.folder


def view_of(context: Context, listing: Listing) -> ListingView:
    model, scene, link_to = model_name(listing), listing.scene, context.settings.link_to
    with context.reading() as session:
        week_calls = session.scalar(_week_calls(scene.id))
    api = f"{link_to(Service.PORTAL)}/api/v1/workspaces/{context.workspace}"
    addresses = {
        ListingType.API: f"{link_to(Service.GATEWAY)}/v1/models/{model}/predict",
        ListingType.SDK: f"{api}/listings/{scene.code}/package",
    }
    return ListingView(
        model=model,
        code=scene.code,
        name=scene.name,
        kind=scene.kind,
        description=scene.description,
        state=listing.state,
        type=listing.type,
        version=listing.live_version,
        versions=tuple(listed.version for listed in listing.versions),
        previous_version=listing.earlier[-1] if listing.earlier else None,
        endpoint=addresses[listing.type],
        week_calls=week_calls or 0,
        published_at=listing.published_at,
        verification=Verification(**listing.verification) if listing.verification else None,
        moves=offered(context, listing.state, but=() if listing.earlier else (Move.ROLL_BACK,)),
    )


def _week_calls(scene_id: object) -> Select[int]:
    since = now().date() - timedelta(days=6)
    return select(func.coalesce(func.sum(Usage.calls), 0)).where(
        Usage.scene_id == scene_id, Usage.day >= since
    )

"""Finding the models on the market, and what a workspace is shown of each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from sqlalchemy import ScalarSelect, Select, func, select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import DailyUsage, Listing, ListingShare, Rating, Scene
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.settings import Service
from noria_core.states import ListingState, ListingType, Move, Visibility
from noria_pipelines.market.audience import open_to
from noria_pipelines.market.gateway import model_name
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.market.records import ListingView, Terms, Verification
from noria_pipelines.moves import offered
from noria_pipelines.scenes.lookup import find_scene

_QUALIFIED = re.compile(r"([a-z0-9-]+)\.([a-z0-9_-]+)")
_OF_LISTING = Rating.listing_id == Listing.id
RATING = select(func.avg(Rating.function + Rating.accuracy) / 2).where(_OF_LISTING).scalar_subquery()
RATINGS = select(func.count(Rating.id)).where(_OF_LISTING).scalar_subquery()


def visible(context: Context) -> Select[Listing]:
    """The published listings that the workspace may see."""
    return select(Listing).where(Listing.state == ListingState.PUBLISHED, open_to(context.workspace))


@needs(Permission.CALL)
def describe_listing(context: Context, name: str) -> ListingView:
    return view_of(context, get_listing(context, name))


def listing_of(context: Context, scene_id: int | None) -> Listing | None:
    return context.first(context.select(Listing).filter_by(scene_id=scene_id))


def named_scene(context: Context, name: str) -> Scene | None:
    """By `workspace.code`, or by its code here, whether or not the workspace may see it."""
    if parts := _QUALIFIED.fullmatch(name):
        return find_scene(replace(context, workspace=parts[1]), parts[2])
    return find_scene(context, name)


def find_shared(context: Context, name: str) -> Listing | None:
    """By `workspace.code`."""
    scene = _QUALIFIED.fullmatch(name) and named_scene(context, name)
    return context.first(visible(context).filter_by(scene_id=scene.id)) if scene else None


def local_name(context: Context, name: str) -> str:
    return name.removeprefix(f"{context.workspace}.") or name


def get_listing(context: Context, name: str) -> Listing:
    """Only those who build models in its workspace see one that has been closed."""
    if shared := find_shared(context, name):
        return shared
    scene = find_scene(context, local_name(context, name))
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


def manages(context: Context, listing: Listing) -> bool:
    """A role counts only in the workspace that gave it."""
    return listing.workspace == context.workspace and context.may(Permission.PUBLISH)


def builds(context: Context, listing: Listing) -> bool:
    """Those who see a model in MLflow have its weights and its origin anyway."""
    return listing.workspace == context.workspace and context.may(Permission.READ)


def address_of(context: Context, listing: Listing) -> str:
    scene: Scene = listing.scene
    return scene.code if listing.workspace == context.workspace else f"{listing.workspace}.{scene.code}"


def live_folder(context: Context, listing: Listing) -> Path:
    """The model folder that the gateway answers from."""
    return folder_of(context, offered_version(listing, listing.live_version))


def week_calls() -> ScalarSelect[int]:
    recent = DailyUsage.scene_id == Listing.scene_id, DailyUsage.day >= now().date() - timedelta(days=6)
    return select(func.coalesce(func.sum(DailyUsage.calls), 0)).where(*recent).scalar_subquery()


def view_of(context: Context, listing: Listing) -> ListingView:
    with context.reading() as session:
        return views_of(session, context, [listing])[0]


def views_of(session: Session, context: Context, listings: Sequence[Listing]) -> list[ListingView]:
    query = select(Listing.id, week_calls().label("week_calls"), RATING.label("rating"))
    query = query.add_columns(RATINGS.label("ratings")).where(Listing.id.in_(one.id for one in listings))
    figures = {row.pop("id"): row for row in map(dict, session.execute(query).mappings())}
    return [
        ListingView(
            **_shown(context, listing),
            **_kept_at_home(session, context, listing),
            **figures.get(listing.id, {"week_calls": 0, "rating": None, "ratings": 0}),
        )
        for listing in listings
    ]


def _shown(context: Context, listing: Listing) -> dict[str, object]:
    model, code, link_to = model_name(listing), address_of(context, listing), context.settings.link_to
    api = f"{link_to(Service.PORTAL)}/api/v1/workspaces/{context.workspace}"
    addresses = {
        ListingType.API: f"{link_to(Service.GATEWAY)}/v1/models/{model}/predict",
        ListingType.SDK: f"{api}/listings/{code}/package",
    }
    same = ("workspace", "notes", "category", "subcategory", "visibility", "state", "type", "published_at")
    return {name: getattr(listing, name) for name in same} | {
        "model": model,
        "code": code,
        "own": listing.workspace == context.workspace,
        "name": listing.scene.name,
        "kind": listing.scene.kind,
        "summary": listing.summary or listing.scene.description,
        "terms": Terms(approval=listing.approval, limits=listing.limits),
        "version": listing.live_version,
        "versions": tuple(listed.version for listed in listing.versions),
        "endpoint": addresses[listing.type],
    }


def _kept_at_home(session: Session, context: Context, listing: Listing) -> dict[str, object]:
    if listing.workspace != context.workspace:
        return {"shared_with": (), "previous_version": None, "verification": None, "moves": ()}
    readers = select(ListingShare.reader).filter_by(listing_id=listing.id).order_by(ListingShare.reader)
    return {
        "shared_with": tuple(session.scalars(readers)) if listing.visibility is Visibility.SHARED else (),
        "previous_version": listing.earlier[-1] if listing.earlier else None,
        "verification": Verification(**listing.verification) if listing.verification else None,
        "moves": offered(context, listing.state, but=() if listing.earlier else (Move.ROLL_BACK,)),
    }

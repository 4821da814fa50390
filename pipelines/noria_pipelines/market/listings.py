"""The models on the market."""

from pathlib import Path

from noria_core.context import Context
from noria_core.database.tables import Listing, Scene
from noria_core.errors import NotFound
from noria_core.names import code_of
from noria_core.settings import Service
from noria_pipelines.market.gateway import model_name
from noria_pipelines.market.records import ListingView


def list_listings(context: Context) -> list[ListingView]:
    return [view_of(context, row) for row in context.all(context.select(Listing).order_by(Listing.id))]


def find_listing(context: Context, name: str) -> Listing | None:
    return context.first(context.select(Listing).join(Scene).where(Scene.code == code_of(name)))


def get_listing(context: Context, name: str) -> Listing:
    if listing := find_listing(context, name):
        return listing
    raise NotFound(f'No model called "{name}" is published. `noria models list` shows those that are.')


def live_folder(context: Context, name: str) -> Path:
    """The model folder that the gateway answers from."""
    listing = get_listing(context, name)
    live = next(listed for listed in listing.versions if listed.version == listing.live_version)
    return context.settings.paths.root / live.folder


def view_of(context: Context, listing: Listing) -> ListingView:
    model = model_name(listing)
    return ListingView(
        model=model,
        name=listing.scene.name,
        kind=listing.scene.kind,
        version=listing.live_version,
        versions=tuple(listed.version for listed in listing.versions),
        endpoint=f"{context.settings.url_of(Service.GATEWAY)}/v1/models/{model}/predict",
    )

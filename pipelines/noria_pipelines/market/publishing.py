"""Putting a model version on the market, rolling back, and taking it off."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import (
    ApiKey,
    ListedVersion,
    Listing,
    ListingShare,
    Scene,
    Subscription,
    Training,
)
from noria_core.environments.building import ensure_for
from noria_core.errors import Conflict, NoriaError, NotFound
from noria_core.gateway.plans import Traffic
from noria_core.states import ListingState, ListingType, Move
from noria_pipelines.market import packages
from noria_pipelines.market.categories import place_of, place_of_card
from noria_pipelines.market.gateway import model_name, refresh_gateway, update_gateway
from noria_pipelines.market.interfaces import read_manifest
from noria_pipelines.market.listings import describe_listing, find_shared, get_owned, listing_of, local_name
from noria_pipelines.market.offers import folder_of, is_whole
from noria_pipelines.market.records import ListingView, Publication
from noria_pipelines.market.subscriptions import forget_version, lock_listing
from noria_pipelines.moves import require_move
from noria_pipelines.scenes.lookup import get_scene, scene_lock
from noria_pipelines.shelves.confinement import drop_shelves, require_publishable, shelves_of

_REMEMBERED = 50


@needs(Permission.PUBLISH)
def publish_version(
    context: Context, name: str, publication: Publication, *, while_live: int | None = None
) -> ListingView:
    """Package a version, list it, and return once it can be called.

    Without a number it is the champion at this moment, so two runs that end together cannot undo each other.
    """
    scene_id = _own_scene(context, name).id
    with scene_lock(context, scene_id):
        scene = context.get(Scene, scene_id)
        listing, number = _listed(context, scene, publication.version)
        _require_live(listing, while_live)
        _go_live(
            context,
            listing,
            number,
            Traffic(**listing.traffic),
            type=publication.type or listing.type,
            earlier=_in_turn([*_lived(listing), number])[:-1][-_REMEMBERED:],
        )
    view = describe_listing(context, scene.code)
    context.audit("model.published", scene.code, version=view.version, type=view.type, address=view.endpoint)
    return view


@needs(Permission.PUBLISH)
def list_version(context: Context, name: str, number: int) -> Listing:
    """Let a version be called by its number, without making it live. It takes the scene's lock."""
    scene_id = get_owned(context, name).scene_id
    with scene_lock(context, scene_id):
        before = get_owned(context, name)
        listing, _ = _listed(context, before.scene, number)
    if len(listing.versions) > len(before.versions):
        context.audit("version.listed", listing.scene.code, version=number)
        refresh_gateway(context.settings)
    return listing


@needs(Permission.PUBLISH)
def roll_back(context: Context, name: str, *, while_live: int | None = None) -> ListingView:
    """Go back to the version that was live before this one, and end the canaries."""
    with scene_lock(context, get_owned(context, name).scene_id):
        listing = get_owned(context, name)
        require_move(listing.state, Move.ROLL_BACK)
        _require_live(listing, while_live)
        if not listing.earlier:
            raise Conflict(f'No other version of "{name}" was live before this one.')
        traffic = Traffic(**listing.traffic | {"canary": {}})
        _go_live(context, listing, listing.earlier[-1], traffic, earlier=listing.earlier[:-1])
    context.audit("model.rolled-back", listing.scene.code, version=listing.earlier[-1])
    return describe_listing(context, name)


@needs(Permission.PUBLISH)
def close_service(context: Context, name: str) -> ListingView:
    """Its keys stay, and work again when a version is published."""
    with scene_lock(context, get_owned(context, name).scene_id):
        listing = get_owned(context, name)
        require_move(listing.state, Move.CLOSE)
        context.update(listing, state=ListingState.UNPUBLISHED, closed_at=now(), verification=None)
        refresh_gateway(context.settings)
    context.audit("model.closed", listing.scene.code)
    return describe_listing(context, name)


def unlist_version(context: Context, scene: Scene, number: int) -> None:
    """For a version that is being deleted. The caller holds the scene's lock."""
    listing = listing_of(context, scene.id)
    gone = [listed for listed in listing.versions if listed.version == number] if listing else []
    if not (listing and gone):
        return None
    if len(listing.versions) == 1:
        return remove_listing(context, scene)
    lived = _in_turn(version for version in _lived(listing) if version != number)
    live = lived[-1] if lived else max(one.version for one in listing.versions if one.version != number)
    traffic = _traffic_for(Traffic(**listing.traffic), live, gone=number)
    closed_at = listing.closed_at if lived else None
    context.update(listing, live_version=live, earlier=lived[:-1], traffic=traffic, closed_at=closed_at)
    with context.writing() as session:
        lock_listing(session, listing)
        forget_version(session, listing, number)
        session.execute(delete(ListedVersion).filter_by(id=gone[0].id))
    return _drop_files(context, scene, gone)


def remove_listing(context: Context, scene: Scene) -> None:
    if listing := listing_of(context, scene.id):
        with context.writing() as session:
            lock_listing(session, listing)
            for table in (ApiKey, Subscription, ListingShare, ListedVersion):
                session.execute(delete(table).filter_by(listing_id=listing.id))
            session.execute(delete(Listing).filter_by(id=listing.id))
        shelves = shelves_of(context, listing)
        _drop_files(context, scene, listing.versions)
        drop_shelves(context, shelves)


def _lived(listing: Listing) -> list[int]:
    """Its versions that have been live, oldest first."""
    was_open = listing.state is ListingState.PUBLISHED or listing.closed_at
    return [*listing.earlier, listing.live_version] if was_open else []


def _in_turn(versions: Iterable[int]) -> list[int]:
    """No version follows itself, or rolling back would change nothing."""
    return [version for version, _ in groupby(versions)]


def _drop_files(context: Context, scene: Scene, gone: Sequence[ListedVersion]) -> None:
    refresh_gateway(context.settings)
    for listed in gone:
        packages.package_file(context, scene.id, listed.version).unlink(missing_ok=True)
        _drop_bento(context, listed)


def _drop_bento(context: Context, listed: ListedVersion) -> None:
    # The model lies at src/model in its Bento.
    shutil.rmtree(folder_of(context, listed).parents[1], ignore_errors=True)


def _require_live(listing: Listing, number: int | None) -> None:
    """A rollout names the version that it saw, so that it never undoes what a person did a moment ago."""
    if number and (listing.live_version != number or listing.state is not ListingState.PUBLISHED):
        raise Conflict(f"Version {number} is no longer live.")


def _own_scene(context: Context, name: str) -> Scene:
    if find_shared(context, name):
        return get_owned(context, name).scene
    return get_scene(context, local_name(context, name))


def _listed(context: Context, scene: Scene, number: int | None) -> tuple[Listing, int]:
    """The listing once it has this version, or else the champion, and that version's number."""
    listing = listing_of(context, scene.id)
    held = {one.version: one for one in listing.versions} if listing else {}
    if listing and number in held and is_whole(folder_of(context, held[number])):
        require_publishable(context, listing, folder_of(context, held[number]))
        ensure_for(folder_of(context, held[number]))
        return listing, held[number].version
    versions = context.select(Training).filter_by(scene_id=scene.id).where(Training.model_version > 0)
    if context.first(versions.filter_by(model_version=number) if number else versions) is None:
        raise NotFound(f'The model "{scene.code}" has no such version.')
    built = packages.build(context, scene.code, number)
    require_publishable(context, listing, context.settings.paths.root / built.folder)
    if (old := held.get(built.version)) and not is_whole(folder_of(context, old)):
        # The build mends it in place, unless the scene has been renamed since.
        context.update(old, bento=built.bento, folder=built.folder)
        _drop_bento(context, old)
    return _list(context, scene, built), built.version


def _list(context: Context, scene: Scene, built: packages.Built) -> Listing:
    card = read_manifest(context.settings.paths.root / built.folder).get("capability")
    category, subcategory = (
        place_of_card(card["group"], card["subcategory"]) if card else place_of(scene.kind)
    )
    with context.writing() as session:
        listing = session.scalar(context.select(Listing).filter_by(scene_id=scene.id)) or Listing(
            workspace=context.workspace,
            scene_id=scene.id,
            state=ListingState.UNPUBLISHED,
            type=ListingType.API,
            live_version=built.version,
            published_at=now(),
            category=category,
            subcategory=subcategory,
            versions=[],
        )
        if all(listed.version != built.version for listed in listing.versions):
            listing.versions.append(
                ListedVersion(workspace=context.workspace, created_by=context.actor, **dict(built))
            )
        session.add(listing)
    return context.get(Listing, listing.id)


def _traffic_for(traffic: Traffic, live: int, gone: int | None = None) -> dict[str, Any]:
    """The live version is no canary or shadow of itself, and nothing leads to one that is gone."""
    return Traffic(
        canary={version: share for version, share in traffic.canary.items() if version not in (live, gone)},
        shadow=None if traffic.shadow in (live, gone) else traffic.shadow,
        aliases={alias: version for alias, version in traffic.aliases.items() if version != gone},
    ).model_dump(mode="json", exclude_defaults=True)


def _go_live(context: Context, listing: Listing, live: int, traffic: Traffic, **values: object) -> None:
    """If the gateway cannot answer with the version, the listing goes back to how it was."""
    values |= {"live_version": live, "traffic": _traffic_for(traffic, live)}
    values |= {"state": ListingState.PUBLISHED, "verification": None}
    if listing.state is not ListingState.PUBLISHED:
        values |= {"published_at": now(), "closed_at": None}
    model = model_name(listing)
    is_download = context.update(listing, **values).type is ListingType.SDK
    try:
        if is_download:
            return refresh_gateway(context.settings)
        gateway = update_gateway(context.settings)
        if gateway.serving.get(model) != live:
            why = gateway.failed.get(model, {}).get(live, "see `noria logs gateway`")
            raise NoriaError(f'The gateway could not load version {live} of "{model}": {why}')
    except Exception:
        context.update(listing, **{name: getattr(listing, name) for name in values})
        refresh_gateway(context.settings)
        raise
    return None

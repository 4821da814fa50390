"""Putting a model version on the market."""

from noria_core.context import Context
from noria_core.database.tables import ListedVersion, Listing, Scene
from noria_core.errors import NoriaError, NotFound
from noria_core.names import code_of, qualified
from noria_pipelines.market.gateway import update_gateway
from noria_pipelines.market.listings import get_listing, view_of
from noria_pipelines.market.records import ListingView
from noria_pipelines.packaging.bento import build_bento
from noria_pipelines.packaging.pyfunc import MODEL_FOLDER
from noria_pipelines.registry import client as registry


def publish_version(context: Context, name: str, number: int | None = None) -> ListingView:
    """Build a version's Bento, list it, and return once the gateway answers with it.

    Without a number it is the champion at this moment, so two runs that end together cannot undo each other.
    """
    scene = context.first(context.select(Scene).where(Scene.code == code_of(name)))
    if scene is None:
        raise NotFound(f'There is no model "{name}" in this workspace.')
    model, home = qualified(context.workspace, scene.code), context.settings.paths
    with context.lock(f"scene.{scene.code}"), registry.connect(context) as client:
        number = registry.champion_number(client, scene.code) if number is None else number
        if number is None:
            raise NotFound(f'No version of "{name}" has passed the gate. Name one with --version.')
        version = registry.get_version(client, scene.code, number)
        with registry.downloaded(client, version, f"{registry.MODEL_ARTIFACT}/{MODEL_FOLDER}") as folder:
            bento = build_bento(home, model, number, folder)
        _list(context, scene, number, bento.tag, str(bento.model_folder.relative_to(home.root)))
        gateway = update_gateway(context.settings)
    if gateway.serving.get(model) != number:
        why = gateway.failed.get(model, {}).get(number, "see `noria logs gateway`")
        raise NoriaError(f'The gateway could not load version {number} of "{model}": {why}')
    return view_of(context, get_listing(context, scene.code))


def _list(context: Context, scene: Scene, number: int, bento: str, folder: str) -> None:
    with context.writing() as session:
        listing = session.scalar(context.select(Listing).where(Listing.scene_id == scene.id))
        listing = listing or Listing(workspace=context.workspace, scene_id=scene.id, versions=[])
        listing.live_version = number
        if all(listed.version != number for listed in listing.versions):
            listing.versions.append(
                ListedVersion(
                    workspace=context.workspace,
                    version=number,
                    bento=bento,
                    folder=folder,
                    created_by=context.actor,
                )
            )
        session.add(listing)

"""Taking a version away: as a wheel, a Bento or an MLflow model."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Listing, Scene
from noria_core.errors import Forbidden, Refusal
from noria_core.model_folders import CAPABILITY_FILE, environment_of
from noria_core.names import qualified
from noria_core.states import ListingState, ListingType
from noria_pipelines.apart import apart
from noria_pipelines.market import subscriptions
from noria_pipelines.market.listings import builds, get_listing, get_published, listing_of
from noria_pipelines.market.offers import folder_of
from noria_pipelines.market.packages import downloaded, exports_folder, package_file, zip_folder
from noria_pipelines.models.versions import get_version
from noria_pipelines.packaging.names import Format, file_name
from noria_pipelines.scenes.lookup import get_scene, scene_lock


@needs(Permission.READ)
def export_version(context: Context, name: str, number: int, form: Format) -> tuple[Path, str]:
    """Any version of this workspace, published or not. Returns the file, and the name to save it under."""
    get_version(context, name, number)
    return _export(context, get_scene(context, name), number, form)


@needs(Permission.CALL)
def export_live(context: Context, name: str, form: Format) -> tuple[Path, str]:
    listing = takeable(context, name)
    return _export(context, listing.scene, listing.live_version, form)


@needs(Permission.CALL)
def why_not(context: Context, name: str) -> str | None:
    """Why the live version would be refused. Looking makes no subscription, as downloading may."""
    listing = get_listing(context, name)
    if listing.state is ListingState.PUBLISHED and listing.type is ListingType.SDK and not listing.approval:
        return None
    try:
        takeable(context, name)
    except Refusal as refusal:
        return str(refusal)
    return None


def takeable(context: Context, name: str) -> Listing:
    """The published listing, if the actor may have the weights of its live version."""
    listing = get_published(context, name)
    if builds(context, listing):
        return listing
    if listing.type is not ListingType.SDK:
        raise Forbidden(f'"{name}" is published to be called, and not to be downloaded.')
    _, only = subscriptions.calling_as(context, listing)
    if only not in (None, listing.live_version):
        raise Forbidden(f'Your subscription is for version {only} of "{name}", which is not the live one.')
    return listing


def _export(context: Context, scene: Scene, number: int, form: Format) -> tuple[Path, str]:
    """It is built once, so that a broken download can go on. The owner's workspace keeps it, and the log."""
    owner, name = replace(context, workspace=scene.workspace), qualified(scene.workspace, scene.code)
    saved_as = file_name(name, number, form)
    built = exports_folder(owner, scene.id, number) / version("noria") / saved_as
    file = package_file(owner, scene.id, number) if form is Format.MLFLOW else built
    if not file.exists():
        with scene_lock(owner, scene.id):
            _build(owner, scene.id, number, form, file)
    owner.audit("model.exported", scene.code, version=number, format=form)
    return file, saved_as


@apart
def _build(context: Context, scene_id: int, number: int, form: Format, file: Path) -> None:
    scene = context.get(Scene, scene_id)
    if file.exists():
        return
    if form is Format.MLFLOW:
        with downloaded(context, scene.code, number) as folder:
            zip_folder(folder, file)
    else:
        _wrap(context, scene, number, form, file)


def _wrap(context: Context, scene: Scene, number: int, form: Format, file: Path) -> None:
    from noria_pipelines.packaging.bento import zip_bento
    from noria_pipelines.packaging.wheel import write_wheel

    write = zip_bento if form is Format.BENTO else write_wheel
    with _model_folder(context, scene, number) as folder:
        if (folder / CAPABILITY_FILE).exists():
            raise Refusal(
                f"Version {number} is a capability, whose adapter a {form} cannot hold. Export it for "
                "MLflow, and load that where Noria is installed."
            )
        if environment := environment_of(folder):
            raise Refusal(
                f'Version {number} is a program that runs in the environment "{environment.name}", which a '
                f"{form} cannot hold. Export it for MLflow, and load that where Noria is installed."
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            write(draft := Path(scratch, file.name), qualified(scene.workspace, scene.code), number, folder)
            draft.replace(file)


@contextmanager
def _model_folder(context: Context, scene: Scene, number: int) -> Iterator[Path]:
    """A listed version is on disk, and needs no MLflow."""
    listing = listing_of(context, scene.id)
    for listed in listing.versions if listing else ():
        if listed.version == number:
            yield folder_of(context, listed)
            return
    from noria_pipelines.packaging.pyfunc import MODEL_FOLDER

    with downloaded(context, scene.code, number) as folder:
        yield folder / MODEL_FOLDER

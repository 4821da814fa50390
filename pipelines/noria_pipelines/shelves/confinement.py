"""A model with a shelf, or for faces, stays in its workspace. Faces are off until an admin enables them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from noria_components.shelving.store import shelf_folder
from noria_core.context import Context
from noria_core.database.base import Workspace
from noria_core.database.tables import Listing
from noria_core.errors import Conflict, Forbidden
from noria_core.removal import remove
from noria_core.states import Visibility
from noria_pipelines.market.interfaces import read_manifest
from noria_pipelines.market.offers import folder_of

Manifest = Mapping[str, Any]


def faces_enabled(context: Context) -> bool:
    with context.reading() as session:
        return session.get_one(Workspace, context.workspace).faces


def require_faces(context: Context) -> None:
    if not faces_enabled(context):
        raise Forbidden(
            "Face capabilities are off in this workspace. Its admin can enable them in the AI market, "
            "or with `noria capabilities faces on`."
        )


def is_for_faces(context: Context, listing: Listing) -> bool:
    return any(map(_reads_faces, _manifests(context, listing)))


def shelf_of(context: Context, scene_id: int, manifest: Manifest) -> Path:
    shelves = context.settings.paths.shelves(context.workspace)
    return shelf_folder(shelves, manifest.get("shelf_name"), scene_id)


def shelves_of(context: Context, listing: Listing) -> set[Path]:
    return {
        shelf_of(context, listing.scene_id, one) for one in _manifests(context, listing) if one.get("shelf")
    }


def drop_shelves(context: Context, shelves: set[Path]) -> None:
    """Those of a listing that is gone, unless another reads them."""
    for listing in context.all(context.select(Listing)) if shelves else ():
        shelves = shelves - shelves_of(context, listing)
    remove(*shelves)
    for shelf in shelves:
        context.audit("shelf.removed", shelf.name)


def require_publishable(context: Context, listing: Listing | None, model: Path) -> None:
    if _reads_faces(manifest := read_manifest(model)):
        require_faces(context)
    if listing and listing.visibility is not Visibility.PRIVATE:
        _require_open(manifest, "Make its listing private first.")


def require_shareable(context: Context, listing: Listing) -> None:
    for manifest in _manifests(context, listing):
        _require_open(manifest, "Each workspace installs or trains its own.")


def _require_open(manifest: Manifest, fix: str) -> None:
    if manifest.get("shelf"):
        raise Conflict(f"A model with a shelf is not shared, since its answers would show the entries. {fix}")
    if _reads_faces(manifest):
        raise Conflict(f"A face capability is not shared, since each workspace decides on them. {fix}")


def _reads_faces(manifest: Manifest) -> bool:
    return bool((manifest.get("capability") or {}).get("group") == "face")


def _manifests(context: Context, listing: Listing) -> Iterator[Manifest]:
    for listed in listing.versions:
        # A version whose folder is damaged answers nothing.
        with suppress(OSError, ValueError):
            yield read_manifest(folder_of(context, listed))

"""What a gateway at a remote site pulls: which versions of a listing to hold, and their files."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Listing
from noria_core.errors import NoriaError, NotFound
from noria_core.gateway.plans import Traffic
from noria_core.gateway.releases import Release, ReleasedFile
from noria_core.model_folders import MANIFEST_FILE
from noria_pipelines.market.exports import takeable
from noria_pipelines.market.listings import builds
from noria_pipelines.market.offers import folder_of


@needs(Permission.CALL)
def release_of(context: Context, name: str) -> Release:
    listing = takeable(context, name)
    traffic, folders = _traffic(context, listing), _folders(context, listing)
    whole = {number: files for number, folder in folders.items() if (files := _files_in(folder))}
    if listing.live_version not in whole:
        raise NoriaError(f'The files of the live version of "{name}" are damaged. Publish it again.')
    return Release(
        live_version=listing.live_version,
        versions=whole,
        canary={number: share for number, share in traffic.canary.items() if number in whole},
        aliases={alias: number for alias, number in traffic.aliases.items() if number in whole},
    )


@needs(Permission.CALL)
def released_file(context: Context, name: str, number: int, file: str) -> Path:
    listing = takeable(context, name)
    folder = _folders(context, listing).get(number)
    if folder is None or file not in _files_in(folder):
        raise NotFound(f'The release of "{name}" has no such file.')
    if file == MANIFEST_FILE:
        replace(context, workspace=listing.workspace).audit(
            "model.pulled", listing.scene.code, version=number
        )
    return folder / file


def _traffic(context: Context, listing: Listing) -> Traffic:
    return Traffic(**listing.traffic) if builds(context, listing) else Traffic()


def _folders(context: Context, listing: Listing) -> dict[int, Path]:
    """A consumer gets the live version alone: the others may have been published only to be called."""
    traffic = _traffic(context, listing)
    before = listing.earlier[-1:] if builds(context, listing) else ()
    wanted = {listing.live_version, *before, *traffic.canary, *traffic.aliases.values()}
    return {one.version: folder_of(context, one) for one in listing.versions if one.version in wanted}


def _files_in(folder: Path) -> dict[str, ReleasedFile]:
    """Empty if one is missing. The checksums are the training's, so a site refuses what has rotted here."""
    try:
        manifest = (folder / MANIFEST_FILE).read_bytes()
        digests = json.loads(manifest)["files"] | {MANIFEST_FILE: hashlib.sha256(manifest).hexdigest()}
        return {
            name: ReleasedFile(sha256=digest, size=(folder / name).stat().st_size)
            for name, digest in digests.items()
        }
    except (OSError, ValueError):
        return {}

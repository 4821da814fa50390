"""Which of a listing's versions a caller means."""

from pathlib import Path

from noria_core.context import Context
from noria_core.database.tables import ListedVersion, Listing
from noria_core.errors import NotFound
from noria_core.files import sha256_of
from noria_core.gateway.plans import LATEST, LIVE, Traffic
from noria_pipelines.market.interfaces import read_manifest


def aliases_of(listing: Listing) -> dict[str, int]:
    built_in = {LIVE: listing.live_version, LATEST: max(listed.version for listed in listing.versions)}
    return built_in | Traffic(**listing.traffic).aliases


def shares_of(listing: Listing) -> dict[int, float]:
    """By version, its percentage of the calls that name none."""
    canary = Traffic(**listing.traffic).canary
    return canary | {listing.live_version: max(0, round(100 - sum(canary.values()), 6))}


def offered_version(listing: Listing, version: int | str | None) -> ListedVersion:
    """By number or alias. By default the live one."""
    asked = LIVE if version is None else str(version)
    by_number = {str(listed.version): listed for listed in listing.versions}
    if listed := by_number.get(str(aliases_of(listing).get(asked, asked))):
        return listed
    known = ", ".join([*by_number, *aliases_of(listing)])
    raise NotFound(f'"{listing.scene.code}" offers no version "{asked}". It offers: {known}.')


def folder_of(context: Context, listed: ListedVersion) -> Path:
    return context.settings.paths.root / listed.folder


def is_whole(folder: Path) -> bool:
    try:
        return all(
            sha256_of(folder / name) == digest for name, digest in read_manifest(folder)["files"].items()
        )
    except (OSError, ValueError, KeyError):
        return False

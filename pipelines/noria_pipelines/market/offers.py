"""Which of a listing's versions a caller means."""

from pathlib import Path

from noria_core.context import Context
from noria_core.database.tables import ListedVersion, Listing
from noria_core.errors import NotFound
from noria_core.gateway.plans import LATEST, LIVE, Traffic


def aliases_of(listing: Listing) -> dict[str, int]:
    built_in = {LIVE: listing.live_version, LATEST: max(listed.version for listed in listing.versions)}
    return built_in | Traffic(**listing.traffic).aliases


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

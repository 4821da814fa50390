"""Finding a model's shelf. Only its own workspace does."""

from contextlib import closing
from pathlib import Path

from noria_components.capabilities.shelves import SectionFacts
from noria_components.shelving.store import Store, maker_of, opened
from noria_core.context import Context
from noria_core.database.tables import Listing
from noria_core.errors import NotFound
from noria_pipelines.market.interfaces import read_manifest
from noria_pipelines.market.listings import get_owned, live_folder
from noria_pipelines.shelves.confinement import shelf_of, shelves_of


def has_shelf(context: Context, name: str) -> bool:
    return bool(shelves_of(context, get_owned(context, name)))


def get_shelved(context: Context, name: str) -> tuple[Listing, dict[str, SectionFacts]]:
    listing = get_owned(context, name)
    if not (sections := read_manifest(live_folder(context, listing)).get("shelf")):
        raise NotFound(f'"{name}" has no shelf.')
    return listing, {one["name"]: SectionFacts(**one) for one in sections}


def get_section(context: Context, name: str, section: str) -> tuple[Listing, SectionFacts]:
    listing, sections = get_shelved(context, name)
    if section not in sections:
        raise NotFound(f'The shelf has no section "{section}". It has: {", ".join(sections)}.')
    return listing, sections[section]


def opened_shelf(context: Context, listing: Listing) -> closing[Store]:
    return opened(shelf_of(context, listing.scene_id, read_manifest(live_folder(context, listing))))


def reader_of(context: Context, listing: Listing, section: str) -> str | None:
    """From the card, since a manifest may have been imported, and must name no code."""
    from noria_components.capabilities.registry import capability_named

    facts = read_manifest(live_folder(context, listing)).get("capability")
    sections = capability_named(facts["name"]).shelf if facts else ()
    return next((one.reader for one in sections if one.name == section), None)


def copy_shelf(context: Context, scene_id: int, model: Path, folder: Path) -> None:
    """A job keeps the entries that it began with."""
    if (manifest := read_manifest(model)).get("shelf"):
        with opened(shelf_of(context, scene_id, manifest)) as store:
            store.copy_to(folder, maker_of(manifest["files"]))

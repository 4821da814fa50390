"""Listing, adding and deleting entries. The model checks new ones, so only adding needs the gateway."""

import base64
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from noria_components.capabilities.forms import read_typed
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import NotFound, Refusal
from noria_core.paging import Page, Search
from noria_pipelines.market.calling import ask_gateway
from noria_pipelines.market.listings import get_served
from noria_pipelines.shelves.lookup import get_section, get_shelved, opened_shelf
from noria_pipelines.shelves.records import (
    Added,
    Deleted,
    Deletion,
    EntryView,
    NewEntries,
    SectionView,
    ShelfView,
)

_AUDITED_IDS = 100


@needs(Permission.READ)
def describe_shelf(context: Context, name: str) -> ShelfView:
    listing, sections = get_shelved(context, name)
    with opened_shelf(context, listing) as store:
        totals = store.totals()
        views = [SectionView(**dict(one), entries=totals.get(one.name, 0)) for one in sections.values()]
        return ShelfView(sections=tuple(views), bytes=store.size())


@needs(Permission.READ)
def list_entries(context: Context, name: str, section: str, search: Search) -> Page[EntryView]:
    listing, _ = get_section(context, name, section)
    with opened_shelf(context, listing) as store:
        found, total = store.page(
            section, search.q.strip(), (search.page - 1) * search.page_size, search.page_size
        )
    items = [
        EntryView(**one._asdict() | {"added_at": datetime.fromtimestamp(one.added_at, UTC)}) for one in found
    ]
    return Page(items=items, total=total, page=search.page, page_size=search.page_size)


@needs(Permission.READ)
def entry_file(context: Context, name: str, section: str, number: int, field: str) -> bytes:
    listing, _ = get_section(context, name, section)
    with opened_shelf(context, listing) as store:
        if (content := store.file(section, number, field)) is None:
            raise NotFound(f'There is no entry {number} with a file "{field}" in this section.')
    return content


@needs(Permission.EDIT)
def add_entries(context: Context, name: str, section: str, new: NewEntries) -> Added:
    """All or none. A number or a list may be given as text, as a form has it."""
    listing, facts = get_section(context, name, section)
    ids = send(context, name, section, [read_typed(facts.fields, one) for one in new.entries], False)["ids"]
    context.audit(
        "shelf.added", listing.scene.code, section=section, entries=len(ids), ids=ids[:_AUDITED_IDS]
    )
    return Added(ids=ids)


@needs(Permission.EDIT)
def delete_entries(context: Context, name: str, section: str, deletion: Deletion) -> Deleted:
    """The audit log is not told their values, which would outlive them there."""
    if deletion.everything:
        context.require(Permission.DELETE)
    listing, facts = get_section(context, name, section)
    plain = [one.name for one in facts.fields if not one.medium]
    if unknown := [field for field in deletion.where if field not in plain]:
        raise Refusal(f'There is no field "{unknown[0]}". There are: {", ".join(plain)}.')
    with opened_shelf(context, listing) as store:
        deleted = store.delete(section, deletion.ids, deletion.where)
    if deleted:
        how = {"ids": deletion.ids[:_AUDITED_IDS], "by": sorted(deletion.where)}
        context.audit("shelf.deleted", listing.scene.code, section=section, entries=deleted, **how)
    return Deleted(deleted=deleted)


def send(
    context: Context, name: str, section: str, entries: Sequence[Mapping[str, Any]], partly: bool
) -> dict[str, Any]:
    body = {"entries": list(map(_in_base64, entries)), "partly": partly}
    return ask_gateway(context, get_served(context, name), None, body, route=f"shelf/{section}")


def _in_base64(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: base64.b64encode(cell.read_bytes()).decode() if isinstance(cell, Path) else cell
        for name, cell in cells.items()
    }

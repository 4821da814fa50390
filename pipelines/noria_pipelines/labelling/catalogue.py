"""The label catalogue: industries hold categories, and categories hold labels."""

import secrets
from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from noria_components.labels.answers import folded
from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import CatalogueEntry, Level
from noria_core.errors import Conflict, NotFound, Refusal, TooLarge
from noria_core.paging import Page, Search
from noria_core.records import Input, Name, Record

MAX_LABELS = 1000
_BELOW = {None: Level.INDUSTRY, Level.INDUSTRY: Level.CATEGORY, Level.CATEGORY: Level.LABEL}


class EntrySearch(Search):
    parent: str | None = Field(None, description="A code. With neither it nor a level, the industries.")
    level: Level | None = None


class NewEntries(Input):
    parent: str | None = Field(
        None, description="The code of an industry or a category. None makes industries."
    )
    names: tuple[Name, ...] = Field(min_length=1, max_length=MAX_LABELS)
    exclusive: bool = Field(True, description="For a category: whether its labels exclude each other.")
    system: bool = Field(False, description="For every workspace. Only a platform admin may.")


class EntryChange(Input):
    name: Name | None = Field(None, description="The old name becomes an alias.")
    aliases: tuple[Name, ...] | None = Field(None, max_length=100)
    exclusive: bool | None = None
    retired: bool | None = Field(None, description="No longer offered. Its votes and labels stay.")


class EntryView(Record):
    code: str
    level: Level
    name: str
    path: tuple[tuple[str, str], ...] = Field(description="The code and name of each entry above it.")
    aliases: tuple[str, ...]
    exclusive: bool
    system: bool
    retired: bool


def visible(context: Context) -> ColumnElement[bool]:
    return CatalogueEntry.workspace.is_(None) | (CatalogueEntry.workspace == context.workspace)


@needs(Permission.LABEL)
def list_entries(context: Context, search: EntrySearch) -> Page[EntryView]:
    query = select(CatalogueEntry).where(visible(context))
    with context.reading() as session:
        if search.q:
            query = query.where(CatalogueEntry.id.in_(_matching(session, context, search.q)))
        if search.parent:
            query = query.filter_by(parent_id=find_entry(session, context, search.parent).id)
        elif search.level or not search.q:
            query = query.filter_by(level=search.level or Level.INDUSTRY)
        ordered = query.order_by(CatalogueEntry.retired, CatalogueEntry.id)
        return search.of(session, ordered, lambda entry: view_of(session, entry))


@needs(Permission.LABEL)
def get_entry(context: Context, code: str) -> EntryView:
    with context.reading() as session:
        return view_of(session, find_entry(session, context, code))


@needs(Permission.CATALOGUE)
def add_entries(context: Context, identity: Identity, new: NewEntries) -> list[EntryView]:
    """All of them or, after a refusal, none."""
    if new.system:
        identity.require_platform_admin()
    with context.lock("catalogue"), context.writing() as session:
        parent = find_entry(session, context, new.parent) if new.parent else None
        if parent and new.system and parent.workspace:
            raise Refusal("A system entry cannot lie under a custom one.")
        owner = None if new.system else context.workspace
        added = [view_of(session, one) for one in add(session, owner, parent, new.names, new.exclusive)]
    for entry in added:
        context.audit("catalogue.added", entry.name, code=entry.code, level=entry.level)
    return added


@needs(Permission.CATALOGUE)
def change_entry(context: Context, identity: Identity, code: str, change: EntryChange) -> EntryView:
    values = change.model_dump(mode="json", exclude_none=True)
    with context.lock("catalogue"), context.writing() as session:
        entry = find_entry(session, context, code)
        if entry.workspace is None:
            identity.require_platform_admin()
        name = change.name or entry.name
        spellings = {folded(one): one for one in (*values.get("aliases", entry.aliases), entry.name)}
        aliases = [one for key, one in spellings.items() if key != folded(name)]
        others = [one for one in _siblings(session, entry.workspace, entry.parent_id) if one is not entry]
        _require_new([name, *aliases], others)
        for field, value in (values | {"aliases": aliases}).items():
            setattr(entry, field, value)
        view = view_of(session, entry)
    context.audit("catalogue.changed", name, code=entry.code, **values)
    return view


def add(
    session: Session,
    workspace: str | None,
    parent: CatalogueEntry | None,
    names: Sequence[str],
    exclusive: bool = True,
) -> list[CatalogueEntry]:
    if parent and parent.level is Level.LABEL:
        raise Refusal("A label holds nothing. Name a category.")
    siblings = _siblings(session, workspace, parent.id if parent else None)
    _require_new(names, siblings)
    level = _BELOW[parent.level if parent else None]
    if level is Level.LABEL and len(siblings) + len(names) > MAX_LABELS:
        raise TooLarge(f"A category holds {MAX_LABELS:,} labels at most.")
    shared = {
        "workspace": workspace,
        "level": level,
        "parent_id": parent and parent.id,
        "exclusive": exclusive,
    }
    # The letter in front keeps spreadsheets from taking a code for a number.
    entries = [CatalogueEntry(code=level[0] + secrets.token_hex(6), name=name, **shared) for name in names]
    session.add_all(entries)
    session.flush()
    return entries


def find_entry(session: Session, context: Context, code: str) -> CatalogueEntry:
    if entry := session.scalar(select(CatalogueEntry).filter_by(code=code).where(visible(context))):
        return entry
    raise NotFound(f'The catalogue has nothing with the code "{code}".')


def view_of(session: Session, entry: CatalogueEntry) -> EntryView:
    parent = view_of(session, session.get_one(CatalogueEntry, entry.parent_id)) if entry.parent_id else None
    return EntryView(
        **{
            name: getattr(entry, name)
            for name in ("code", "level", "name", "aliases", "exclusive", "retired")
        },
        path=(*parent.path, (parent.code, parent.name)) if parent else (),
        system=entry.workspace is None,
    )


def _matching(session: Session, context: Context, text: str) -> list[int]:
    """Aliases are JSON, which the two databases do not search alike."""
    entries = select(CatalogueEntry.id, CatalogueEntry.name, CatalogueEntry.aliases).where(visible(context))
    wanted, found = folded(text), session.execute(entries)
    return [key for key, name, aliases in found if any(wanted in folded(one) for one in (name, *aliases))]


def _siblings(session: Session, workspace: str | None, parent_id: int | None) -> list[CatalogueEntry]:
    """A system entry stands beside the custom ones of every workspace."""
    found = session.scalars(select(CatalogueEntry).filter_by(parent_id=parent_id))
    return [one for one in found if workspace is None or one.workspace in (None, workspace)]


def _require_new(names: Sequence[str], siblings: Sequence[CatalogueEntry]) -> None:
    taken = {folded(spelling): one.name for one in siblings for spelling in (one.name, *one.aliases)}
    for name in names:
        if not folded(name) or any(ord(letter) < 32 for letter in name):
            raise Refusal("A name is one line of visible text.")
        if folded(name) in taken:
            raise Conflict(f'"{name}" is too like "{taken[folded(name)]}", which is there already.')
        taken[folded(name)] = name

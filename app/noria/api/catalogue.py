"""Routes for the label catalogue."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Who
from noria_core.paging import Page
from noria_pipelines.labelling import catalogue
from noria_pipelines.labelling.catalogue import EntryChange, EntrySearch, EntryView, NewEntries

router = APIRouter(prefix="/catalogue", tags=["catalogue"])


@router.get("")
def list_entries(context: Caller, search: Annotated[EntrySearch, Query()]) -> Page[EntryView]:
    return catalogue.list_entries(context, search)


@router.post("", status_code=201)
def add_entries(context: Caller, identity: Who, new: NewEntries) -> list[EntryView]:
    return catalogue.add_entries(context, identity, new)


@router.get("/{code}")
def get_entry(context: Caller, code: str) -> EntryView:
    return catalogue.get_entry(context, code)


@router.patch("/{code}")
def change_entry(context: Caller, identity: Who, code: str, change: EntryChange) -> EntryView:
    """Its code stays, and so do its votes."""
    return catalogue.change_entry(context, identity, code, change)

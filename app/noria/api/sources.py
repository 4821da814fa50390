"""Routes for sources and relays."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number
from noria_core.paging import Page, Paging, Search
from noria_pipelines.sources import catalogue, outbox, pulling, relays
from noria_pipelines.sources.records import (
    LandingView,
    NewRelay,
    NewSource,
    Pulled,
    Push,
    Pushed,
    RelayView,
    Results,
    SourceChange,
    SourceView,
)

router = APIRouter(tags=["sources"])


@router.get("/sources")
def list_sources(context: Caller, search: Annotated[Search, Query()]) -> Page[SourceView]:
    return catalogue.list_sources(context, search)


@router.post("/sources", status_code=201)
def add_source(context: Caller, new: NewSource) -> SourceView:
    """Only a platform admin may give an address. Nothing is reached until the first pull."""
    return catalogue.add_source(context, new)


@router.get("/sources/{name}")
def get_source(context: Caller, name: str) -> SourceView:
    return catalogue.describe_source(context, name)


@router.patch("/sources/{name}")
def change_source(context: Caller, name: str, change: SourceChange) -> SourceView:
    return catalogue.change_source(context, name, change)


@router.delete("/sources/{name}", status_code=204)
def delete_source(context: Caller, name: str) -> None:
    """With Noria's copy of its records. Nothing outside is touched."""
    catalogue.delete_source(context, name)


@router.post("/sources/{name}/pull")
def pull_source(context: Caller, name: str) -> Pulled:
    return pulling.pull_source(context, name)


@router.get("/sources/{name}/landings")
def list_landings(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[LandingView]:
    """The newest first."""
    return catalogue.list_landings(context, name, paging)


@router.post("/sources/{name}/records")
def push_records(context: Caller, name: str, push: Push) -> Pushed:
    """If no answer comes, send the same key and rows again."""
    return pulling.push_records(context, name, push)


@router.get("/sources/{name}/results")
def read_results(context: Caller, name: str, asked: Annotated[outbox.After, Query()]) -> Results:
    """What has been written back to a push source in the last seven days, the oldest first."""
    return outbox.read_results(context, name, asked)


@router.get("/relays")
def list_relays(context: Caller, paging: Annotated[Paging, Query()]) -> Page[RelayView]:
    return relays.list_relays(context, paging)


@router.post("/relays", status_code=201)
def add_relay(context: Caller, new: NewRelay) -> RelayView:
    return relays.add_relay(context, new)


@router.delete("/relays/{relay}", status_code=204)
def delete_relay(context: Caller, relay: Number) -> None:
    relays.delete_relay(context, relay)

"""Routes for the market's listings."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page
from noria_pipelines.market import catalogue, editing, listings, publishing
from noria_pipelines.market.records import (
    Audience,
    CategoryCount,
    ListingChange,
    ListingSearch,
    ListingView,
    Publication,
    Terms,
)

router = APIRouter(tags=["market"])


@router.get("/listings")
def list_listings(context: Caller, search: Annotated[ListingSearch, Query()]) -> Page[ListingView]:
    """The published models: the workspace's own, and those that others share with it."""
    return catalogue.list_listings(context, search)


@router.get("/listing-categories")
def list_listing_categories(
    context: Caller, q: Annotated[str, Query(max_length=200)] = ""
) -> list[CategoryCount]:
    """Every category and sub-category, with how many listings a search finds in it."""
    return catalogue.count_categories(context, ListingSearch.checked({"q": q}))


@router.get("/listings/{name}")
def get_listing(context: Caller, name: str) -> ListingView:
    return listings.describe_listing(context, name)


@router.put("/listings/{name}")
def publish(context: Caller, name: str, publication: Publication) -> ListingView:
    """Publish a version, whatever the gate said of it."""
    return publishing.publish_version(context, name, publication)


@router.patch("/listings/{name}")
def change_listing(context: Caller, name: str, change: ListingChange) -> ListingView:
    return editing.change_listing(context, name, change)


@router.put("/listings/{name}/sharing")
def share_listing(context: Caller, name: str, audience: Audience) -> ListingView:
    return editing.share_listing(context, name, audience)


@router.patch("/listings/{name}/terms")
def change_listing_terms(context: Caller, name: str, terms: Terms) -> ListingView:
    """What is left out stays as it is. Null lifts a limit."""
    return editing.change_terms(context, name, terms)


@router.post("/listings/{name}/roll-back")
def roll_back(context: Caller, name: str) -> ListingView:
    return publishing.roll_back(context, name)


@router.post("/listings/{name}/close")
def close_service(context: Caller, name: str) -> ListingView:
    return publishing.close_service(context, name)

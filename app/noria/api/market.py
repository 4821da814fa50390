"""Routes for the market's listings and their keys."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller, Number
from noria_core.paging import Page, Paging
from noria_core.records import Record
from noria_pipelines.market import calling, catalogue, keys, listings, packages, publishing, usage
from noria_pipelines.market.records import (
    Interface,
    IssuedKey,
    KeyView,
    ListingSearch,
    ListingView,
    Publication,
    Verification,
)

router = APIRouter(prefix="/listings", tags=["market"])


class Rows(Record):
    rows: list[dict[str, Any]]


@router.get("")
def list_listings(context: Caller, search: Annotated[ListingSearch, Query()]) -> Page[ListingView]:
    """The published models."""
    return catalogue.list_listings(context, search)


@router.get("/{name}")
def get_listing(context: Caller, name: str) -> ListingView:
    return listings.describe_listing(context, name)


@router.put("/{name}")
def publish(context: Caller, name: str, publication: Publication) -> ListingView:
    """Publish a version, whatever the gate said of it."""
    return publishing.publish_version(context, name, publication)


@router.post("/{name}/roll-back")
def roll_back(context: Caller, name: str) -> ListingView:
    return publishing.roll_back(context, name)


@router.post("/{name}/close")
def close_service(context: Caller, name: str) -> ListingView:
    return publishing.close_service(context, name)


@router.post("/{name}/verify")
def verify_service(context: Caller, name: str) -> Verification:
    """Make a real call with the model's own example, and record how it went."""
    return calling.verify(context, name)


@router.get("/{name}/interface")
def get_interface(context: Caller, name: str) -> Interface:
    return calling.interface_of(context, name)


@router.post("/{name}/predict")
def predict(context: Caller, name: str, body: Rows) -> dict[str, Any]:
    """The gateway's answer, for an account in place of a key. For speed, call the gateway itself."""
    return calling.predict(context, name, body.rows)


@router.get("/{name}/package", response_class=FileResponse)
def download_package(context: Caller, name: str) -> FileResponse:
    """The live version as a zipped MLflow model."""
    file, saved_as = packages.live_package(context, name)
    return FileResponse(file, filename=saved_as)


@router.get("/{name}/calls")
def get_calls(context: Caller, name: str, days: Annotated[int, Query(ge=1, le=366)] = 30) -> dict[date, int]:
    return usage.recent_calls(context, name, days)


@router.get("/{name}/keys")
def list_keys(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[KeyView]:
    """Your own or, if you may publish, everyone's."""
    return keys.list_keys(context, name, paging)


@router.post("/{name}/keys", status_code=201)
def issue_key(context: Caller, name: str) -> IssuedKey:
    """Make a key for the model. It is shown this once."""
    return keys.issue_key(context, name)


@router.delete("/{name}/keys/{key_id}", status_code=204)
def revoke_key(context: Caller, name: str, key_id: Number) -> None:
    keys.revoke_key(context, name, key_id)

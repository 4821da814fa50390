"""Routes for how a listing is served."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number, Who
from noria_pipelines.market import placement, serving_status, traffic
from noria_pipelines.market.serving_records import (
    CanaryShare,
    ListingServing,
    PlacementChange,
    Promotion,
    ServingOverview,
    ServingSearch,
    VersionChoice,
)

router = APIRouter(tags=["serving"])
_MODEL = "/listings/{name}/serving"


@router.get("/serving")
def get_serving_overview(
    context: Caller, identity: Who, search: Annotated[ServingSearch, Query()]
) -> ServingOverview:
    """Tiers, memory, lanes, traffic and problems. A platform admin sees every workspace's models."""
    return serving_status.serving_overview(context, identity, search)


@router.get(_MODEL)
def get_serving(context: Caller, name: str) -> ListingServing:
    return serving_status.describe_serving(context, name)


@router.patch(_MODEL + "/placement")
def place_model(context: Caller, name: str, change: PlacementChange) -> ListingServing:
    """Load or unload it, now or by timetable, and pin or limit its lanes."""
    return placement.place_model(context, name, change)


@router.put(_MODEL + "/versions/{number}")
def serve_version(context: Caller, name: str, number: Number) -> ListingServing:
    """Let a version answer the calls that name it."""
    return traffic.serve_version(context, name, number)


@router.delete(_MODEL + "/versions/{number}")
def withdraw_version(context: Caller, name: str, number: Number) -> ListingServing:
    """Stop serving a version. It stays in the registry."""
    return traffic.withdraw_version(context, name, number)


@router.put(_MODEL + "/canaries/{number}")
def set_canary(context: Caller, name: str, number: Number, share: CanaryShare) -> ListingServing:
    """Give a version a part of the calls that name none."""
    return traffic.set_canary(context, name, number, share)


@router.delete(_MODEL + "/canaries/{number}")
def end_canary(context: Caller, name: str, number: Number) -> ListingServing:
    return traffic.end_canary(context, name, number)


@router.put(_MODEL + "/shadow")
def set_shadow(context: Caller, name: str, choice: VersionChoice) -> ListingServing:
    """Give a version a copy of the calls that name none, and compare its answers."""
    return traffic.set_shadow(context, name, choice)


@router.delete(_MODEL + "/shadow")
def end_shadow(context: Caller, name: str) -> ListingServing:
    return traffic.end_shadow(context, name)


@router.put(_MODEL + "/aliases/{alias}")
def set_alias(context: Caller, name: str, alias: str, choice: VersionChoice) -> ListingServing:
    return traffic.set_alias(context, name, alias, choice)


@router.delete(_MODEL + "/aliases/{alias}")
def remove_alias(context: Caller, name: str, alias: str) -> ListingServing:
    return traffic.remove_alias(context, name, alias)


@router.post(_MODEL + "/promote")
def promote_version(context: Caller, name: str, promotion: Promotion) -> ListingServing:
    """Make a version live. Rolling back undoes it."""
    return traffic.promote(context, name, promotion)

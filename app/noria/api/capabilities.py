"""Routes for ready-made capabilities."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page
from noria_pipelines.capabilities import catalogue, installing
from noria_pipelines.capabilities.records import CapabilityDetail, CapabilitySearch, CapabilityView, Install

router = APIRouter(prefix="/capabilities", tags=["capabilities"])


@router.get("")
def list_capabilities(context: Caller, search: Annotated[CapabilitySearch, Query()]) -> Page[CapabilityView]:
    return catalogue.list_capabilities(context, search)


@router.get("/{name}")
def get_capability(context: Caller, name: str) -> CapabilityDetail:
    return catalogue.show_capability(context, name)


@router.put("/{name}")
def install_capability(context: Caller, name: str, install: Install) -> CapabilityDetail:
    """It answers at once. `state` and `progress` follow the installation. A template makes its scene."""
    return installing.install_capability(context, name, install)


@router.delete("/{name}", status_code=204)
def remove_capability(context: Caller, name: str) -> None:
    """With its scene, versions, keys and shelf."""
    installing.remove_capability(context, name)

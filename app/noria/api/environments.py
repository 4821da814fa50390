"""Routes for environments."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page, Search
from noria_pipelines.environments import catalogue
from noria_pipelines.environments.records import EnvironmentView, NewEnvironment

router = APIRouter(prefix="/environments", tags=["environments"])


@router.get("")
def list_environments(context: Caller, search: Annotated[Search, Query()]) -> Page[EnvironmentView]:
    return catalogue.list_environments(context, search)


@router.post("", status_code=201)
def create_environment(context: Caller, new: NewEnvironment) -> EnvironmentView:
    """It answers once pip has chosen the releases, which can take minutes."""
    return catalogue.create_environment(context, new)


@router.get("/{name}")
def get_environment(context: Caller, name: str) -> EnvironmentView:
    return catalogue.describe_environment(context, name)


@router.delete("/{name}", status_code=204)
def delete_environment(context: Caller, name: str) -> None:
    """The jobs and versions that use it go on working."""
    catalogue.delete_environment(context, name)

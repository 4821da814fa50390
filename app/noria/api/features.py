"""Routes for feature sets."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page, Search
from noria_pipelines.features import sets
from noria_pipelines.features.records import FeatureSetView, NewFeatureSet

router = APIRouter(prefix="/feature-sets", tags=["features"])


@router.get("")
def list_feature_sets(context: Caller, search: Annotated[Search, Query()]) -> Page[FeatureSetView]:
    return sets.list_feature_sets(context, search)


@router.post("", status_code=201)
def create_feature_set(context: Caller, new: NewFeatureSet) -> FeatureSetView:
    return sets.create_feature_set(context, new)


@router.get("/{name}")
def get_feature_set(context: Caller, name: str) -> FeatureSetView:
    return sets.describe_feature_set(context, name)


@router.delete("/{name}", status_code=204)
def delete_feature_set(context: Caller, name: str) -> None:
    """Its dataset stays."""
    sets.delete_feature_set(context, name)

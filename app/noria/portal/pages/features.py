"""The page of feature sets."""

from fastapi import APIRouter, Response

from noria.portal.pages.datasets import own_tables
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.paging import Search
from noria_pipelines.features import sets
from noria_pipelines.features.records import NewFeatureSet

router = APIRouter()


@router.get("/feature-sets")
def feature_sets_page(visit: Member) -> Response:
    found = sets.list_feature_sets(visit.context, visit.query(Search))
    return visit.page("datasets/feature_sets.html", found=found, datasets=own_tables(visit))


@router.post("/feature-sets")
def make_feature_set(visit: Member) -> Response:
    sets.create_feature_set(visit.context, visit.filled(NewFeatureSet, columns=visit.lines("columns")))
    return visit.to("feature-sets", N_("Saved."))


@router.post("/feature-sets/{name}/delete")
def drop_feature_set(visit: Member, name: str) -> Response:
    sets.delete_feature_set(visit.context, name)
    return visit.to("feature-sets")

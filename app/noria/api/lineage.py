"""Routes for lineage, and for rebuilding a version."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller, Number
from noria_core.paging import Page, Paging
from noria_pipelines.lineage import backward, forward, labels, reproduction
from noria_pipelines.lineage.records import (
    Affected,
    DatasetSearch,
    LabelLineage,
    Reproduction,
    RequestLineage,
    VersionLineage,
)

router = APIRouter(tags=["lineage"])

_VERSION = "/models/{name}/versions/{version}"


@router.get("/lineage/requests/{request_id}")
def trace_request(context: Caller, request_id: str) -> RequestLineage:
    """For a call that is in the prediction log."""
    return backward.trace_request(context, request_id)


@router.get("/lineage/datasets/{name}")
def trace_dataset(context: Caller, name: str, search: Annotated[DatasetSearch, Query()]) -> Page[Affected]:
    """The model versions that learned from it, also through a feature set."""
    return forward.affected_by_dataset(context, name, search)


@router.get("/lineage/annotators/{person}")
def trace_annotator(context: Caller, person: str, paging: Annotated[Paging, Query()]) -> Page[Affected]:
    """The model versions that learned from an item that this person voted on or reviewed."""
    return forward.affected_by_annotator(context, person, paging)


@router.get(f"{_VERSION}/lineage")
def trace_version(context: Caller, name: str, version: Number) -> VersionLineage:
    return backward.trace_version(context, name, version)


@router.get(f"{_VERSION}/lineage/labels")
def trace_labels(
    context: Caller, name: str, version: Number, paging: Annotated[Paging, Query()]
) -> Page[LabelLineage]:
    """The labels that it learned and that did not come with the data, with their votes and reviews."""
    return labels.trace_labels(context, name, version, paging)


@router.post(f"{_VERSION}/reproduction", status_code=202)
def reproduce_version(context: Caller, name: str, version: Number) -> Reproduction:
    """Rebuild it in a job, and compare the two. It returns at once, and makes no new version."""
    return reproduction.reproduce(context, name, version)


@router.get(f"{_VERSION}/reproduction")
def get_reproduction(context: Caller, name: str, version: Number) -> Reproduction:
    return reproduction.describe_reproduction(context, name, version)


@router.get(f"{_VERSION}/reproduction/model", response_class=FileResponse)
def download_rebuilt_model(context: Caller, name: str, version: Number) -> FileResponse:
    """The rebuilt model folder, as a zip."""
    return FileResponse(
        reproduction.rebuilt_model(context, name, version), filename=f"v{version}-rebuilt.zip"
    )

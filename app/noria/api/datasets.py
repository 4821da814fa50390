"""Routes for datasets. One that another workspace shares is named `workspace.code`."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, HTMLResponse

from noria.api.access import Caller
from noria_components.tables.summaries import Difference, Preview
from noria_components.validation.records import ValidationReport
from noria_core.paging import Page, Paging
from noria_core.records import MAX_ID, Input
from noria_pipelines.datasets import adding, catalogue, contracts, downloads, previews, removal
from noria_pipelines.datasets.records import (
    AddedVersion,
    DatasetChange,
    DatasetView,
    NewDataset,
    NewVersion,
    Sharing,
    VersionView,
)

router = APIRouter(prefix="/datasets", tags=["datasets"])

Version = Annotated[int | None, Query(ge=1, le=MAX_ID, description="By default, the latest.")]
Compared = Annotated[int, Query(ge=1, le=MAX_ID)]


class Contract(Input):
    """A Great Expectations suite as JSON text, which keeps the layout that its editor gave it."""

    suite: str


@router.get("")
def list_datasets(context: Caller, search: Annotated[catalogue.DatasetSearch, Query()]) -> Page[DatasetView]:
    return catalogue.list_datasets(context, search)


@router.post("", status_code=201)
def create_dataset(context: Caller, new: NewDataset) -> DatasetView:
    """Store an upload as the first version, and infer the contract from it."""
    return adding.create_dataset(context, new)


@router.get("/{name}")
def get_dataset(context: Caller, name: str) -> DatasetView:
    return catalogue.get_dataset(context, name)


@router.patch("/{name}")
def change_dataset(context: Caller, name: str, change: DatasetChange) -> DatasetView:
    return catalogue.change_dataset(context, name, change)


@router.delete("/{name}", status_code=204)
def delete_dataset(context: Caller, name: str) -> None:
    """Refused while a model depends on it."""
    removal.delete_dataset(context, name)


@router.put("/{name}/sharing")
def share_dataset(context: Caller, name: str, sharing: Sharing) -> DatasetView:
    return catalogue.share_dataset(context, name, sharing)


@router.get("/{name}/versions")
def list_dataset_versions(
    context: Caller, name: str, paging: Annotated[Paging, Query()]
) -> Page[VersionView]:
    return catalogue.list_versions(context, name, paging)


@router.post("/{name}/versions", status_code=201)
def add_dataset_version(context: Caller, name: str, new: NewVersion) -> AddedVersion:
    """Append an upload, or replace the rows with it. The same upload again gives the version that it made."""
    return adding.add_version(context, name, new)


@router.get("/{name}/preview")
def get_preview(context: Caller, name: str, version: Version = None) -> Preview:
    return previews.read_preview(context, name, version)


@router.get("/{name}/difference")
def get_difference(context: Caller, name: str, before: Compared, after: Compared) -> Difference:
    return previews.read_difference(context, name, before, after)


@router.get("/{name}/download", response_class=FileResponse)
def download_dataset(
    context: Caller, name: str, download: Annotated[downloads.Download, Query()]
) -> FileResponse:
    """A version as one file. `Range` and `If-Range` resume it."""
    file = downloads.download_file(context, name, download)
    return FileResponse(file, filename=file.name, media_type="application/octet-stream")


@router.get("/{name}/contract")
def get_contract(context: Caller, name: str) -> Contract:
    return Contract(suite=contracts.read_contract(context, name))


@router.put("/{name}/contract", status_code=204)
def put_contract(context: Caller, name: str, contract: Contract) -> None:
    """Replace the contract. Runs enforce it from now on."""
    contracts.replace_contract(context, name, contract.suite)


@router.post("/{name}/contract/accept")
def accept_version(context: Caller, name: str, version: Version = None) -> ValidationReport:
    """Widen the rules that only warn until they cover a version."""
    return contracts.accept_version(context, name, version)


@router.get("/{name}/validation")
def get_validation(context: Caller, name: str, version: Version = None) -> ValidationReport:
    return contracts.read_validation(context, name, version)


@router.get("/{name}/report", response_class=HTMLResponse)
def get_report(context: Caller, name: str, version: Version = None) -> HTMLResponse:
    """The validation as a page that stands alone."""
    policy = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return HTMLResponse(contracts.read_report(context, name, version), headers=policy)

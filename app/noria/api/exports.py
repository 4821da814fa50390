"""Routes for taking a model away, and for the gateways of remote sites."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from noria.api.access import Caller, Number
from noria_core.gateway.releases import Release
from noria_pipelines.market import exports, following
from noria_pipelines.packaging.names import Format

router = APIRouter(tags=["market"])

_BYTES = "application/octet-stream"


@router.get("/models/{name}/versions/{version}/package", response_class=FileResponse)
def export_version(
    context: Caller, name: str, version: Number, format: Format = Format.MLFLOW
) -> FileResponse:
    """Any version, published or not, as a wheel, a zipped Bento or a zipped MLflow model."""
    file, saved_as = exports.export_version(context, name, version, format)
    return FileResponse(file, filename=saved_as)


@router.get("/listings/{name}/package", response_class=FileResponse)
def download_package(context: Caller, name: str, format: Format = Format.MLFLOW) -> FileResponse:
    """The live version. Those who do not build the model get it only from a listing of the type `sdk`."""
    file, saved_as = exports.export_live(context, name, format)
    return FileResponse(file, filename=saved_as)


@router.get("/listings/{name}/release")
def get_release(context: Caller, name: str) -> Release:
    """What `noria gateway follow` asks for: the versions to hold, with the checksums of their files."""
    return following.release_of(context, name)


@router.get("/listings/{name}/release/{version}/{file}", response_class=FileResponse)
def download_released_file(context: Caller, name: str, version: Number, file: str) -> FileResponse:
    return FileResponse(following.released_file(context, name, version, file), media_type=_BYTES)

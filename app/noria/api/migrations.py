"""Routes for importing a model and optimising a version. Each of these begins a training."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number
from noria_components.inspecting.records import Inspection
from noria_components.optimising.records import MigrationReport
from noria_pipelines.migrating import control, reading
from noria_pipelines.migrating.records import ImportRequest, InspectionQuery, OptimiseRequest
from noria_pipelines.runs.status import TrainingStatus

router = APIRouter(tags=["models"])


@router.post("/imports", status_code=201)
def import_model(context: Caller, request: ImportRequest) -> TrainingStatus:
    """A format that can execute code needs the permission `model-code`."""
    return control.import_model(context, request)


@router.post("/optimisations", status_code=201)
def optimise_version(context: Caller, request: OptimiseRequest) -> TrainingStatus:
    return control.optimise_version(context, request)


@router.get("/models/{name}/versions/{version}/report")
def get_migration_report(context: Caller, name: str, version: Number) -> MigrationReport:
    return reading.migration_report(context, name, version)


@router.get("/models/{name}/versions/{version}/inspection")
def inspect_version(
    context: Caller, name: str, version: Number, query: Annotated[InspectionQuery, Query()]
) -> Inspection:
    return reading.inspect_version(context, name, version, query)

"""Routes for runs of `data_to_market`."""

from fastapi import APIRouter

from noria.api.access import Caller
from noria_pipelines.runs import control
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.status import RunStatus

router = APIRouter(prefix="/runs", tags=["runs"])


@router.post("", status_code=201)
def start_run(context: Caller, request: RunRequest) -> RunStatus:
    """Start the whole flow on an upload, a file in the inbox or a dataset."""
    return control.start_run(context, request)


@router.get("/{dag_run_id}")
def get_run(context: Caller, dag_run_id: str) -> RunStatus:
    """Where the run stands, and what it has made so far."""
    return control.run_status(context, dag_run_id)


@router.post("/{dag_run_id}/stop")
def stop_run(context: Caller, dag_run_id: str) -> RunStatus:
    """Fail the run, and free its slot."""
    return control.stop_run(context, dag_run_id)


@router.post("/{dag_run_id}/close-labelling")
def close_labelling(context: Caller, dag_run_id: str) -> RunStatus:
    """End the run's round with the votes that it has, and go on to train."""
    return control.close_labelling(context, dag_run_id)

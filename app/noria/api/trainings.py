"""Routes for trainings. `training` is an id, or the id of its run in Airflow."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page
from noria_pipelines.models import removal
from noria_pipelines.runs import control, watching
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.status import TrainingStatus, TrainingView

router = APIRouter(prefix="/trainings", tags=["trainings"])


@router.get("")
def list_trainings(
    context: Caller, search: Annotated[watching.TrainingSearch, Query()]
) -> Page[TrainingView]:
    return watching.list_trainings(context, search)


@router.post("", status_code=201)
def create_training(context: Caller, request: RunRequest, start: bool = True) -> TrainingStatus:
    """The whole flow, on an upload, a file in the inbox or a dataset. Without `start`, it stays pending."""
    return control.create_training(context, request, start)


@router.get("/{training}")
def get_training(context: Caller, training: str) -> TrainingStatus:
    return watching.training_status(context, training)


@router.delete("/{training}", status_code=204)
def delete_training(context: Caller, training: str) -> None:
    """The model version that it made goes with it."""
    removal.delete_training(context, training)


@router.post("/{training}/start")
def start_training(context: Caller, training: str) -> TrainingStatus:
    return control.start_training(context, training)


@router.post("/{training}/stop")
def stop_training(context: Caller, training: str) -> TrainingStatus:
    """Back to pending, with its slot freed."""
    return control.stop_training(context, training)


@router.post("/{training}/train-again", status_code=201)
def train_again(context: Caller, training: str, again: control.Again) -> TrainingStatus:
    return control.train_again(context, training, again)


@router.post("/{training}/close-labelling")
def close_labelling(context: Caller, training: str) -> TrainingStatus:
    """End the round with the votes that it has, and go on to train."""
    return control.close_labelling(context, training)

"""Routes for a scene's prediction log."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import FileResponse

from noria.api.access import Caller
from noria_core.gateway.log.records import Logging, Receipt
from noria_core.paging import Page
from noria_pipelines.predictions import switch, truths, views
from noria_pipelines.predictions.records import (
    LogStatus,
    OwnersTruths,
    Prediction,
    PredictionSearch,
    Sender,
    Withdrawal,
)

router = APIRouter(prefix="/scenes/{name}", tags=["predictions"])


@router.get("/logging")
def get_logging(context: Caller, name: str) -> LogStatus:
    return views.describe_log(context, name)


@router.put("/logging")
def set_logging(context: Caller, name: str, logging: Logging) -> LogStatus:
    switch.set_logging(context, name, logging)
    return views.describe_log(context, name)


@router.get("/predictions")
def list_predictions(
    context: Caller, name: str, search: Annotated[PredictionSearch, Query()]
) -> Page[Prediction]:
    """Logged rows, the newest first."""
    return views.list_predictions(context, name, search)


@router.delete("/predictions", status_code=204)
def clear_predictions(context: Caller, name: str) -> None:
    switch.clear_log(context, name)


@router.get("/predictions/{cursor}/file", response_class=FileResponse)
def get_logged_file(context: Caller, name: str, cursor: Annotated[int, Path(ge=1, le=2**53)]) -> FileResponse:
    """The image or the sound of a logged row, as it was sent."""
    path, kind = views.logged_file(context, name, cursor)
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "private, max-age=3600"})


@router.post("/truth")
def send_truth(context: Caller, name: str, sent: OwnersTruths) -> Receipt:
    """True answers to any caller's calls. If one does not fit the model, none is stored."""
    return truths.send_truths(context, name, sent)


@router.post("/truth/withdraw")
def withdraw_truth(context: Caller, name: str, whose: Sender) -> Withdrawal:
    return truths.withdraw_truths(context, name, whose)

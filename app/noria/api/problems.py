"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from noria_core.errors import STATUSES, NoriaError
from noria_core.outages import outage_in
from noria_core.records import Record, fault_sentence

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "900"}}


class ProblemDetails(Record):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def explain(error: Exception) -> tuple[int, str]:
    """The status and the message. The cause of an unexpected error stays in the log."""
    if isinstance(error, NoriaError):
        status, detail = next(code for kind, code in STATUSES.items() if isinstance(error, kind)), str(error)
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, detail = 422, " ".join(map(_sentence, error.errors()))
    elif outage := outage_in(error):
        status, detail = 503, str(outage)
    else:
        status, detail = 500, "Noria failed unexpectedly. `noria logs portal` shows why."
    # A lone surrogate can arrive in JSON, and could not be sent back.
    return status, detail.encode(errors="replace").decode()


def _sentence(fault: Mapping[str, Any]) -> str:
    """The first part of a place is "body", "query" or "path"."""
    return fault_sentence(".".join(map(str, fault["loc"][1:])), fault["msg"])


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(
        body.model_dump(), status, headers or _HEADERS.get(status), "application/problem+json"
    )

"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from noria_core.errors import Conflict, NoriaError, NotFound, Refusal, TooLarge
from noria_core.records import Record

STATUSES: dict[type[NoriaError], int] = {
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    Refusal: 422,
    NoriaError: 503,
}


class ProblemDetails(Record):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # A lone surrogate can arrive in JSON, and could not be sent back.
    detail = detail.encode(errors="replace").decode()
    body = ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, media_type="application/problem+json")


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(NoriaError)
    def named(request: Request, error: NoriaError) -> JSONResponse:
        return problem(next(code for kind, code in STATUSES.items() if isinstance(error, kind)), str(error))

    @app.exception_handler(HTTPException)
    def http(request: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return problem(422, "; ".join(faults))

    @app.exception_handler(Exception)
    def unexpected(request: Request, error: Exception) -> JSONResponse:
        return problem(500, "Noria failed unexpectedly. `noria logs portal` shows why.")

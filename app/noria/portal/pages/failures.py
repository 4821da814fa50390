"""How a page says that something went wrong."""

from contextlib import suppress
from urllib.parse import urlencode

from fastapi import Request, Response
from starlette.datastructures import FormData

from noria.api.access import identity_of
from noria.portal.pages.visits import KnownVisit, Visit
from noria_core.errors import Refusal

_SIGNED_OUT = "You are signed out. Reload this page to sign in."


def failure_page(request: Request, status: int, detail: str) -> Response:
    visit, is_form = Visit(request, FormData()), request.method == "POST" and "hx-request" in request.headers
    if status == 401 and visit.is_embedded:
        # The sign-in page may not be shown in a frame.
        response = visit.page("failure.html", status, code=status, detail=_SIGNED_OUT)
        response.headers["HX-Refresh"] = "true"
        return response
    if status == 401 and request.url.path != "/sign-in":
        here = f"{request.url.path}?{request.url.query}".removesuffix("?") if request.method == "GET" else "/"
        return visit.go(f"/sign-in?{urlencode({'next': here})}")
    if is_form:
        # Shown inside the form, which keeps all that was typed.
        response = visit.fragment("parts/problem.html", status, detail=detail)
        response.headers["HX-Reswap"] = "innerHTML"
        return response
    if status != 500:
        with suppress(Refusal):
            visit = KnownVisit(request, visit.form, identity_of(request))
    return visit.page("failure.html", status, code=status, detail=detail)

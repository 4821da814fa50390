"""Who is calling, and for which workspace."""

import hmac
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import HTTPBearer

from noria_core.accounts.guard import SAFE_METHODS, bearer_of, token_of
from noria_core.accounts.identity import Identity, identify
from noria_core.context import Context
from noria_core.errors import Forbidden
from noria_core.records import MAX_ID
from noria_core.settings import Settings
from noria_pipelines.market.presence import note_visit

_bearer = HTTPBearer(
    auto_error=False, description="An API token, from the account page or `noria tokens new`."
)


def settings_of(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def csrf_token(request: Request) -> str:
    """Follows from the session's secret, which no other site can read."""
    session = request.cookies.get(settings_of(request).session_cookie, "")
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def require_csrf_token(request: Request, given: str) -> None:
    if not hmac.compare_digest(given.encode(), csrf_token(request).encode()):
        raise Forbidden("This page is out of date. Reload it, and try again.")


def identity_of(request: Request) -> Identity:
    return identify(settings_of(request), token_of(settings_of(request), request))


def _identity(request: Request, _: Annotated[object, Depends(_bearer)]) -> Identity:
    identity = identity_of(request)
    if request.method not in SAFE_METHODS and not bearer_of(request):
        require_csrf_token(request, request.headers.get("x-csrf-token", ""))
    return identity


Who = Annotated[Identity, Depends(_identity)]


def _context(identity: Who, workspace: str) -> Context:
    context = identity.enter(workspace)
    note_visit(context)
    return context


Caller = Annotated[Context, Depends(_context)]
Number = Annotated[int, Path(ge=1, le=MAX_ID)]

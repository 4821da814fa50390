"""The portal's ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException as RoutingError
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import ClientDisconnect
from starlette.staticfiles import StaticFiles

from noria.api import routes as api
from noria.api import store
from noria.api.access import Who
from noria.api.problems import explain, problem
from noria.portal import pages
from noria.portal.background import Background
from noria.portal.hardening import Hardening
from noria.portal.pages.failures import failure_page
from noria.portal.proxy import Proxy
from noria_core.errors import NoriaError
from noria_core.secrets import load_secrets
from noria_core.settings import Settings
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.labelling.access import StudioAccess, studio_access
from noria_pipelines.labelling.media import open_ticket
from noria_pipelines.labelling.starter import ensure_starter_set

_FOR_PROGRAMS = ("/api/", "/internal/", "/media/", "/healthz")


def create_app(settings: Settings) -> FastAPI:
    background = Background(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with background.running():
            yield

    ensure_admin(settings)
    ensure_starter_set(settings)
    # FastAPI's own documentation pages load scripts from outside hosts.
    app = FastAPI(title="Noria", version=version("noria"), lifespan=lifespan, openapi_url=None)
    app.state.settings = settings
    for kind in (NoriaError, RoutingError, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer_failure)
    # `include_router` would build every route once more, which takes half a second.
    app.router.routes.extend([*api.router.routes, *store.router.routes, *pages.router.routes])
    app.mount("/static", StaticFiles(packages=[("noria.portal", "static")]))
    _add_middleware(app, settings)

    @app.get("/api/v1/openapi.json", include_in_schema=False)
    def document(identity: Who) -> dict[str, Any]:
        return app.openapi()

    @app.get("/internal/label-studio", include_in_schema=False)
    def for_label_studio(identity: Who) -> StudioAccess:
        return studio_access(identity)

    @app.get("/internal/label-studio/media/{ticket}/{name}", include_in_schema=False)
    def media_for_label_studio(identity: Who, ticket: str, name: str) -> dict[str, str]:
        path, kind = open_ticket(settings, identity, ticket, name)
        return {"path": str(path), "type": kind}

    @app.get("/media/{ticket}/{name}", include_in_schema=False)
    def media_for_outside_studio(ticket: str, name: str) -> FileResponse:
        path, kind = open_ticket(settings, None, ticket, name)
        return FileResponse(path, media_type=kind, headers={"Access-Control-Allow-Origin": "*"})

    @app.get("/healthz", include_in_schema=False)
    def health() -> dict[str, bool]:
        if not background.is_alive():
            raise HTTPException(503, "The scheduler loop has stopped.")
        return {"healthy": True}

    return app


def _add_middleware(app: FastAPI, settings: Settings) -> None:
    """The last is the outermost."""
    # This cookie holds only the language, a message for the next page and OpenID Connect's state.
    app.add_middleware(
        SessionMiddleware,
        secret_key=load_secrets(settings.paths).portal_secret_key,
        session_cookie=f"{settings.session_cookie}_state",
        max_age=365 * 24 * 3600,
        https_only=settings.uses_tls,
    )
    app.add_middleware(Hardening)
    if settings.public_url:
        app.add_middleware(Proxy, settings=settings)


def _answer_failure(request: Request, error: Exception) -> Response:
    status, detail = (400, "The connection broke.") if isinstance(error, ClientDisconnect) else explain(error)
    if request.scope["path"].startswith(_FOR_PROGRAMS):
        wait = getattr(error, "retry_after_s", None)
        headers = getattr(error, "headers", None) if wait is None else {"Retry-After": str(wait)}
        return problem(status, detail, headers)
    return failure_page(request, status, detail)

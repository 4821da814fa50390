"""The portal's ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Event, Thread

from fastapi import APIRouter, FastAPI, HTTPException

from noria.api import datasets, market, runs, uploads
from noria.api.problems import ProblemDetails, answer_with_problems
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_plugins.scheduler.loop import Scheduler


def create_app(settings: Settings) -> FastAPI:
    stop = Event()
    scheduler = Thread(target=Scheduler(settings).run, args=(stop,), name="scheduler", daemon=True)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        for workspace in settings.paths.workspaces():
            (settings.paths.workspace(workspace) / "inbox").mkdir(parents=True, exist_ok=True)
        rebuild_snapshot(settings)
        scheduler.start()
        yield
        stop.set()
        scheduler.join(timeout=5)

    # FastAPI's own documentation pages load scripts from outside hosts.
    app = FastAPI(
        title="Noria",
        version=version("noria"),
        lifespan=lifespan,
        openapi_url="/api/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.settings, app.state.token = settings, load_secrets(settings.paths).api_token
    answer_with_problems(app)
    api = APIRouter(prefix="/api/v1/workspaces/{workspace}", responses={"4XX": {"model": ProblemDetails}})
    for routes in (uploads, runs, datasets, market):
        api.include_router(routes.router)
    app.include_router(api)

    @app.get("/", include_in_schema=False)
    def addresses() -> dict[str, str]:
        return {"openapi": f"{settings.url_of(Service.PORTAL)}{app.openapi_url}"} | {
            service: settings.url_of(service) for service in Service if service is not Service.PORTAL
        }

    @app.get("/healthz", include_in_schema=False)
    def health() -> dict[str, bool]:
        if not scheduler.is_alive():
            raise HTTPException(503, "The scheduler loop has stopped.")
        return {"healthy": True}

    return app

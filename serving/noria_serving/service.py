"""The BentoML service. BentoML keeps the life cycle and the health routes; Noria answers the rest."""

import asyncio
from typing import Any

import bentoml
from starlette.types import ASGIApp, Receive, Scope, Send

from noria_core.secrets import load_secrets
from noria_core.settings import load_settings
from noria_serving.catalogue import Catalogue
from noria_serving.meter import Meter
from noria_serving.predictions import Predictor
from noria_serving.routes import Routes

HEALTH_PATHS = frozenset({"/livez", "/readyz", "/healthz"})


class DirectService(bentoml.Service[Any]):  # type: ignore[misc]
    """Sends requests past BentoML's middleware, which costs several times what a prediction does.

    That also hides the stock pages, which load outside assets.
    """

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        stock = super().to_asgi(is_main)

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "http" and scope["path"] not in HEALTH_PATHS:
                await bentoml.get_current_service().routes(scope, receive, send)
            else:
                await stock(scope, receive, send)

        return app


@bentoml.service(
    name="noria-gateway",
    service_class=DirectService,
    metrics={"enabled": False},
    logging={"access": {"enabled": False}},
)
class NoriaGateway:
    def __init__(self) -> None:
        home = load_settings().paths
        self._catalogue = Catalogue(home)
        predictor = Predictor()
        self._meter = Meter(home, predictor.requests, self._catalogue.scene_ids)
        self.routes = Routes(self._catalogue, predictor, load_secrets(home).gateway_token)

    @bentoml.on_startup  # type: ignore[untyped-decorator]
    async def load_models(self) -> None:
        await self._catalogue.reload()
        self._tasks = [asyncio.create_task(work) for work in (self._catalogue.watch(), self._meter.run())]

    @bentoml.on_shutdown  # type: ignore[untyped-decorator]
    async def stop_watching(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._meter.write()

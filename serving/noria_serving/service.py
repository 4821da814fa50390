"""The BentoML service. BentoML keeps the life cycle and the health routes; Noria answers the rest."""

import gc
from typing import Any

import bentoml
from starlette.types import ASGIApp, Receive, Scope, Send

from noria_core.settings import load_settings
from noria_serving.gateway import Gateway
from noria_serving.routes import Routes
from noria_serving.shortcut import Shortcut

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
        Shortcut.gateway = self._gateway = Gateway(load_settings())
        self.routes = Routes(self._gateway)

    @bentoml.on_startup  # type: ignore[untyped-decorator]
    async def start(self) -> None:
        self._gateway.start()
        # The collector need not walk the libraries again and again.
        gc.freeze()

    @bentoml.on_shutdown  # type: ignore[untyped-decorator]
    async def stop(self) -> None:
        await self._gateway.stop()

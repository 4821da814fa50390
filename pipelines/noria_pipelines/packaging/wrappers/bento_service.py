"""A Noria model as a BentoML service of its own. It checks no keys: the gateway does that."""

import os
from pathlib import Path
from typing import Any

import bentoml
from bentoml._internal.utils.analytics.usage_stats import do_not_track
from bentoml.exceptions import UnprocessableEntity
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from noria_components.runtime import InputError, load_model

# `bentoml serve` has read this switch before it imports the service, and sends its first report afterwards.
os.environ.setdefault("BENTOML_DO_NOT_TRACK", "True")
do_not_track.cache_clear()

# Nothing reaches a container's own loopback. There, publishing the port decides who may call.
_HOST = "0.0.0.0" if os.environ.get("BENTOML_CONTAINERIZED") == "true" else "127.0.0.1"


@bentoml.service(http={"host": _HOST})
class NoriaModel:
    def __init__(self) -> None:
        self._model = load_model(Path(__file__).parent / "model")

    @bentoml.api  # type: ignore[untyped-decorator]
    def predict(self, rows: list[dict[str, Any]], explain: bool = False) -> dict[str, Any]:
        """One prediction for each row, in order."""
        try:
            return {"predictions": self._model.explain(rows) if explain else self._model.predict(rows)}
        except InputError as error:
            raise UnprocessableEntity(str(error)) from error


class PlainIndex:
    """Takes the place of BentoML's front page, which loads Google Tag Manager."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        routes = ["POST /predict", "GET /docs.json", "GET /livez", "GET /readyz", "GET /metrics"]
        is_index = scope["type"] == "http" and scope["path"] in ("/", scope.get("root_path", "") + "/")
        await (JSONResponse({"routes": routes}) if is_index else self._app)(scope, receive, send)


NoriaModel.add_asgi_middleware(PlainIndex)  # type: ignore[attr-defined]

"""The gateway's routes, as one ASGI application."""

import logging
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus

import orjson
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from noria_components.features.records import SET_NAME
from noria_core.gateway.limits import most_rows
from noria_serving import frames, metrics, truths
from noria_serving.descriptions import describe, manifest_of
from noria_serving.desk import version_for
from noria_serving.dialects import oip, openapi
from noria_serving.dialects.native import SHAPE
from noria_serving.exchange import Request, problem, reply
from noria_serving.gateway import Gateway
from noria_serving.joining import LANES
from noria_serving.models import ServedModel
from noria_serving.predicting import predict
from noria_serving.problems import HttpError
from noria_serving.targets import LONGEST_PATH, MODEL, Target, target_of
from noria_serving.versions import Version

INDEX = {
    "service": "Noria's gateway",
    "header": "Authorization: Bearer KEY",
    "routes": {
        "POST /v1/models/{name}/predict": f"Answers {SHAPE}. "
        'Images go in base64, or as the parts "file" of a multipart form.',
        "POST /v1/models/{name}/versions/{n}/predict": "The same, with the version of that number or alias.",
        "GET /v1/models/{name}": "The model's inputs, its classes and an example body.",
        "GET /v1/models/{name}/openapi.json": "Its OpenAPI document.",
        "POST /v1/models/{name}/invocations": "Answers MLflow's bodies.",
        "POST /v2/models/{name}/infer": "The Open Inference Protocol.",
        "POST /v1/models/{name}/truth": f"Takes the true answers to your calls: {truths.SHAPE}.",
        "POST /v1/models/{name}/shelf/{section}": 'Takes live feedback: {"entries": [{"field": value}]}.',
    },
}

Handler = Callable[[Request, re.Match[str]], Awaitable[Response]]

logger = logging.getLogger(__name__)


class Routes:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        table: list[tuple[str, str, Handler]] = [
            ("GET", f"/v1{MODEL}", self._describe),
            ("GET", rf"/v1{MODEL}/openapi\.json", self._openapi),
            ("POST", f"/v1{MODEL}/truth", self._truth),
            ("POST", f"/v1{MODEL}/shelf/(?P<section>[a-z0-9_-]{{1,40}})", self._shelf),
            ("GET", "/v2", self._server),
            ("GET", "/v2/health/(?P<state>live|ready)", self._health),
            ("GET", f"/v2{MODEL}", self._metadata),
            ("GET", f"/v2{MODEL}/ready", self._ready),
            ("GET", "/status", self._status),
            ("GET", "/metrics", self._metrics),
            ("POST", "/reload", self._reload),
            ("POST", "/flush", self._flush),
            ("GET", f"{LANES}/versions/(?P<version>[0-9]{{1,9}})", gateway.door.files),
            ("GET", f"{LANES}/features/(?P<name>{SET_NAME})", gateway.door.features),
            ("GET", "", self._index),
        ]
        self._table = [(method, re.compile(f"{path}/?"), handler) for method, path, handler in table]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._dispatch(Request(scope, receive))
        except HttpError as error:
            response = problem(error)
        except Exception:
            logger.exception("%s %r failed", scope["method"], scope["path"])
            response = problem(
                HttpError(HTTPStatus.INTERNAL_SERVER_ERROR, "The gateway failed. Its log says why.")
            )
        await response(scope, receive, send)

    def _dispatch(self, request: Request) -> Awaitable[Response]:
        path = request.scope["path"][:LONGEST_PATH]
        if target := target_of(path.encode(errors="replace")):
            _require(request, "POST")
            return predict(self._gateway.desk, request, target)
        for method, pattern, handler in self._table:
            if asked := pattern.fullmatch(path):
                _require(request, method)
                return handler(request, asked)
        raise HttpError(
            HTTPStatus.NOT_FOUND, "There is no such route. GET / lists them; model names are in lower case."
        )

    def _open(self, request: Request, asked: re.Match[str]) -> tuple[ServedModel, Version]:
        target = Target(asked["name"], asked["version"])
        model, grant = self._gateway.desk.open(target, request.authorization)
        return model, version_for(model, target, grant)

    async def _describe(self, request: Request, asked: re.Match[str]) -> Response:
        model, version = self._open(request, asked)
        manifest = await manifest_of(model, version)
        limits = self._limits(manifest.embeds, manifest.fields, manifest.has_files)
        return _json(describe(model, version, manifest) | limits)

    async def _openapi(self, request: Request, asked: re.Match[str]) -> Response:
        model, version = self._open(request, asked)
        path = asked[0].rstrip("/").removesuffix("/openapi.json")
        return _json(openapi.document(model.name, version.number, await manifest_of(model, version), path))

    async def _truth(self, request: Request, asked: re.Match[str]) -> Response:
        model, grant = self._gateway.desk.open(Target(asked["name"], None), request.authorization)
        return _json((await self._gateway.truths.take(model, grant, request)).model_dump())

    async def _shelf(self, request: Request, asked: re.Match[str]) -> Response:
        desk, target = self._gateway.desk, Target(asked["name"], asked["version"], frames.SHELF)
        if desk.open(target, request.authorization)[1].foreign:
            raise HttpError(HTTPStatus.FORBIDDEN, "A shelf takes nothing from another workspace.")
        by_key = "" if self._gateway.access.grants(request.authorization) is None else "yes"
        return await predict(desk, request, target, {frames.SECTION: asked["section"], frames.BY_KEY: by_key})

    async def _flush(self, request: Request, _: re.Match[str]) -> Response:
        self._gateway.access.require_operator(request.authorization)
        await self._gateway.recorder.write()
        return _json({})

    async def _server(self, request: Request, _: re.Match[str]) -> Response:
        return _json(oip.SERVER)

    async def _health(self, request: Request, asked: re.Match[str]) -> Response:
        return _json({asked["state"]: True})

    async def _metadata(self, request: Request, asked: re.Match[str]) -> Response:
        model, version = self._open(request, asked)
        return _json(oip.metadata(model.name, sorted(model.versions), await manifest_of(model, version)))

    async def _ready(self, request: Request, asked: re.Match[str]) -> Response:
        model, version = self._open(request, asked)
        if model.unloaded or version.failure:
            raise model.not_now() if model.unloaded else model.not_loaded(version.number)
        return _json({"name": model.name, "ready": True})

    async def _status(self, request: Request, _: re.Match[str]) -> Response:
        self._gateway.access.require_operator(request.authorization)
        reporter = self._gateway.reporter
        status = reporter.demand() if request.scope["query_string"] == b"only=demand" else reporter.status()
        return reply(status.model_dump_json().encode())

    async def _metrics(self, request: Request, _: re.Match[str]) -> Response:
        self._gateway.access.require_operator(request.authorization)
        figures = metrics.written(self._gateway.reporter.status(), self._gateway.meter.totals())
        return reply(figures, headers={"content-type": CONTENT_TYPE_LATEST})

    async def _reload(self, request: Request, asked: re.Match[str]) -> Response:
        self._gateway.access.require_operator(request.authorization)
        await self._gateway.catalogue.reload()
        return await self._status(request, asked)

    async def _index(self, request: Request, _: re.Match[str]) -> Response:
        self._gateway.access.grants(request.authorization)
        return reply(orjson.dumps(INDEX | self._limits(), option=orjson.OPT_INDENT_2))

    def _limits(
        self, embeds: bool = False, fields: tuple[str, ...] = (), has_files: bool = False
    ) -> dict[str, dict[str, int]]:
        return {
            "limits": {
                "rows": most_rows(self._gateway.settings.gateway_max_rows, embeds, fields, has_files),
                "bytes": self._gateway.desk.max_bytes,
            }
        }


def _require(request: Request, method: str) -> None:
    if request.scope["method"] != method:
        raise HttpError(HTTPStatus.METHOD_NOT_ALLOWED, f"Use {method} here.", {"allow": method})


def _json(document: object) -> Response:
    return reply(orjson.dumps(document))

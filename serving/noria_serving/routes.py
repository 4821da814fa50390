"""The gateway's routes, as one ASGI application."""

import hmac
import logging
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus

import orjson
from starlette.types import Receive, Scope, Send

from noria_serving.catalogue import Catalogue
from noria_serving.exchange import MAX_BODY_BYTES, HttpError, Request, send_json, send_problem
from noria_serving.predictions import MAX_ROWS, SHAPE, Predictor
from noria_serving.versions import LoadedVersion

MODEL = r"/v1/models/(?P<name>[a-z0-9_-]+(?:\.[a-z0-9_-]+)?)(?:/versions/(?P<version>[0-9]{1,9}))?"
INDEX = {
    "service": "Noria's gateway",
    "header": "Authorization: Bearer KEY",
    "routes": {
        "POST /v1/models/{name}/predict": f"Answers {SHAPE} with the live version. "
        'Images go in base64, or as the parts "file" of a multipart form.',
        "POST /v1/models/{name}/versions/{n}/predict": "The same, with version n.",
        "GET /v1/models/{name}": "The model's inputs, its classes and an example body.",
    },
    "limits": {"rows": MAX_ROWS, "bytes": MAX_BODY_BYTES},
}

Handler = Callable[[Request, re.Match[str]], Awaitable[bytes]]

logger = logging.getLogger(__name__)


class Routes:
    def __init__(self, catalogue: Catalogue, predictor: Predictor, operator_token: str) -> None:
        self._catalogue = catalogue
        self._operator_token = operator_token.encode()
        self._predictor = predictor
        table: list[tuple[str, str, Handler]] = [
            ("POST", f"{MODEL}/predict", self._predict),
            ("GET", MODEL, self._describe),
            ("GET", "/status", self._status),
            ("POST", "/reload", self._reload),
            ("GET", "", self._index),
        ]
        self._table = [(method, re.compile(f"{path}/?"), handler) for method, path, handler in table]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await self._dispatch(Request(scope, receive))
        except HttpError as error:
            await send_problem(send, error)
        except Exception:
            logger.exception("%s %r failed", scope["method"], scope["path"])
            fault = HttpError(HTTPStatus.INTERNAL_SERVER_ERROR, "The gateway failed. Its log says why.")
            await send_problem(send, fault)
        else:
            await send_json(send, body)

    def _dispatch(self, request: Request) -> Awaitable[bytes]:
        for method, pattern, handler in self._table:
            if path := pattern.fullmatch(request.scope["path"]):
                if request.scope["method"] != method:
                    raise HttpError(HTTPStatus.METHOD_NOT_ALLOWED, f"Use {method} here.", {"allow": method})
                return handler(request, path)
        raise HttpError(
            HTTPStatus.NOT_FOUND, "There is no such route. GET / lists them; model names are in lower case."
        )

    async def _predict(self, request: Request, path: re.Match[str]) -> bytes:
        return await self._predictor.answer(request, await self._open(request, path))

    async def _describe(self, request: Request, path: re.Match[str]) -> bytes:
        loaded = await self._open(request, path)
        manifest = loaded.model.manifest
        return orjson.dumps(
            {
                "model": loaded.address.name,
                "version": loaded.address.version,
                "kind": manifest.kind,
                "target": manifest.target,
                "inputs": [
                    {"name": column.name, "type": "image" if manifest.takes_images else column.type}
                    for column in manifest.inputs
                ],
                "classes": manifest.classes,
                "example": {"rows": [manifest.example]},
            }
        )

    async def _status(self, request: Request, _: re.Match[str]) -> bytes:
        self._require_operator(request)
        return self._current_status()

    async def _reload(self, request: Request, _: re.Match[str]) -> bytes:
        self._require_operator(request)
        await self._catalogue.reload()
        return self._current_status()

    async def _index(self, request: Request, _: re.Match[str]) -> bytes:
        if not self._is_operator(key := request.bearer()):
            self._catalogue.models_of(key)
        return orjson.dumps(INDEX, option=orjson.OPT_INDENT_2)

    def _open(self, request: Request, path: re.Match[str]) -> Awaitable[LoadedVersion]:
        key, name = request.bearer(), self._catalogue.current_name(path["name"])
        if not self._is_operator(key):
            self._catalogue.authorise(key, name)
        return self._catalogue.find(name, int(path["version"]) if path["version"] else None)

    def _is_operator(self, key: str) -> bool:
        return hmac.compare_digest(key.encode(), self._operator_token)

    def _require_operator(self, request: Request) -> None:
        if not self._is_operator(request.bearer()):
            raise HttpError.unauthorised('This route takes the "gateway_token" of secrets.json, not a key.')

    def _current_status(self) -> bytes:
        counts = {"unseen": self._predictor.unseen}
        return self._catalogue.status().model_copy(update=counts).model_dump_json().encode()

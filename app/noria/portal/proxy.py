"""With a public URL, the portal is the one door: it passes requests on to the tools and the gateway.

Each of them checks credentials itself, so nothing is decided here.
"""

import random
from contextlib import suppress

import httpx
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from noria.api.problems import problem
from noria_core.settings import Service, Settings

# By the first segment of the path: the service, and whether it wants to see that segment.
_ROUTES = {
    b"airflow": (Service.AIRFLOW, True),
    b"mlflow": (Service.MLFLOW, False),
    b"label-studio": (Service.LABEL_STUDIO, False),
    b"v1": (Service.GATEWAY, True),
    b"v2": (Service.GATEWAY, True),
    b"invocations": (Service.GATEWAY, True),
}
_HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"upgrade", b"expect"}
_NOT_PASSED_BACK = {*_HOP_BY_HOP, b"transfer-encoding", b"date", b"server"}
_TIMEOUTS = httpx.Timeout(300, connect=10).as_dict()


class Proxy:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        # A client would keep one person's cookies for the next. The servers drop idle connections after 5 s.
        limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
        self._transport = httpx.AsyncHTTPTransport(verify=False, limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        asked = scope.get("raw_path", b"")
        # Label Studio's fonts lack its prefix, and so do items handed out before `public_url` was set.
        is_bare = asked.startswith((b"/static/fonts/", b"/noria/media/"))
        asked = b"/label-studio" + asked if is_bare else asked
        first, slash, rest = asked[1:].partition(b"/")
        if scope["type"] != "http" or first not in _ROUTES:
            return await self._app(scope, receive, send)
        service, whole = _ROUTES[first]
        if self._settings.is_outside(service):
            return await self._app(scope, receive, send)
        if slash:
            path = asked if whole else slash + rest
            response = await self._pass_on(Request(scope, receive), service, path)
        else:
            response = RedirectResponse(f"{scope['path']}/")
        return await response(scope, receive, send)

    async def _pass_on(self, request: Request, service: Service, path: bytes) -> Response:
        try:
            answer = await self._ask_any(request, service, path)
        except (httpx.TransportError, ClientDisconnect):
            return problem(502, f"The service {service} does not answer. It may be starting.")
        response = StreamingResponse(
            answer.aiter_raw(), answer.status_code, background=BackgroundTask(answer.aclose)
        )
        pairs = ((name.lower(), value) for name, value in answer.headers.raw)
        response.raw_headers = [pair for pair in pairs if pair[0] not in _NOT_PASSED_BACK]
        return response

    async def _ask_any(self, request: Request, service: Service, path: bytes) -> httpx.Response:
        urls = self._settings.gateway_urls if service is Service.GATEWAY else [self._settings.url_of(service)]
        *others, last = random.sample(urls, len(urls))
        for url in others:
            # Nothing of the body has been read by then.
            with suppress(httpx.ConnectError):
                return await self._ask(request, url, path)
        return await self._ask(request, last, path)

    async def _ask(self, request: Request, url: str, path: bytes) -> httpx.Response:
        query = request.scope["query_string"]
        has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
        forwarded = httpx.Request(
            request.method,
            url,
            headers=[pair for pair in request.headers.raw if pair[0] not in _HOP_BY_HOP],
            content=request.stream() if has_body else None,
            extensions={"target": path + (b"?" + query if query else b""), "timeout": _TIMEOUTS},
        )
        return await self._transport.handle_async_request(forwarded)

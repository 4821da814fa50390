"""Reading a request's credentials, and the ASGI middleware that asks for them in front of a tool."""

from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from noria_core.accounts.identity import Identity, identify_in_tool
from noria_core.accounts.permissions import Permission
from noria_core.errors import Forbidden, Unauthenticated
from noria_core.settings import Service, Settings, load_settings

SAFE_METHODS = ("GET", "HEAD")


def bearer_of(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def token_of(settings: Settings, request: Request) -> str:
    if bearer := bearer_of(request):
        return bearer
    if cookie := request.cookies.get(settings.session_cookie):
        require_own_origin(settings, request)
        return cookie
    raise Unauthenticated("Sign in, or send a token as `Authorization: Bearer TOKEN`.")


def require_own_origin(settings: Settings, request: Request) -> None:
    """A page on another port of the same host would get the cookie too, so the port counts."""
    origin = request.headers.get("origin")
    if origin is None and request.method in SAFE_METHODS:
        return
    own = (
        f"{request.url.scheme}://{request.headers.get('host')}",
        str(settings.public_url or "-").rstrip("/"),
    )
    if origin not in own:
        raise Forbidden("This request came from another site.")


def wants_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def sign_in_link(settings: Settings, destination: str) -> str:
    return f"{settings.link_to(Service.PORTAL)}/sign-in?{urlencode({'next': destination})}"


class Guard:
    """Lets in those who may read a workspace. A subclass says what is open, and may ask more in `admit`."""

    service: Service

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.settings = load_settings()

    def is_open(self, path: str) -> bool:
        raise NotImplementedError

    def admit(self, identity: Identity, token: str, request: Request) -> Response | None:
        """Raise `Forbidden`, answer in the tool's place, or return None to pass the request on."""
        raise NotImplementedError

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        if scope["type"] == "http" and not self.is_open(self._path(scope)):
            answer = await run_in_threadpool(self._check, Request(scope))
        return await (answer or self._app)(scope, receive, send)

    def _path(self, scope: Scope) -> str:
        return str(scope["path"]).removeprefix(urlsplit(self.settings.url_of(self.service)).path)

    def _check(self, request: Request) -> Response | None:
        try:
            token = token_of(self.settings, request)
            identity = identify_in_tool(self.settings, token)
            if not identity.may_anywhere(Permission.READ):
                raise Forbidden("None of your roles opens this tool.")
            return self.admit(identity, token, request)
        except Unauthenticated as error:
            if wants_page(request):
                here = f"{self.settings.link_to(self.service)}{self._path(request.scope)}?{request.url.query}"
                return RedirectResponse(sign_in_link(self.settings, here.removesuffix("?")))
            return _refusal(401, "UNAUTHENTICATED", error)
        except Forbidden as error:
            return _refusal(403, "PERMISSION_DENIED", error)


def _refusal(status: int, code: str, error: Exception) -> Response:
    # Airflow's clients read `detail`, and MLflow's the other two.
    return JSONResponse({"detail": str(error), "error_code": code, "message": str(error)}, status)

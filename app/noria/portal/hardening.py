"""What holds for every request to the portal: a bound on its body, and headers that restrain the browser."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from noria.api.problems import problem

MAX_BODY_BYTES = 16 << 20
# These routes check who is calling before they read anything, and have a limit of their own.
_UPLOAD = re.compile(r"/api/v1/workspaces/[^/]+/uploads/[^/]+/files/|/internal/store/")
# A sound that is chosen for a try is played from the browser's memory.
_POLICY = "default-src 'self'; media-src 'self' blob:; base-uri 'none'; frame-ancestors {}"
_HEADERS = {
    "Content-Security-Policy": _POLICY.format("'none'"),
    "X-Content-Type-Options": "nosniff",
    # Links that set a password must not travel on in a Referer.
    "Referrer-Policy": "same-origin",
}


def framed_by(url: str) -> dict[str, str]:
    """The header of a page that the origin of `url`, and no other, may show in a frame."""
    parts = urlsplit(url)
    return {"Content-Security-Policy": _POLICY.format(f"{parts.scheme}://{parts.netloc}")}


class Hardening:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(
                    413, f"A request holds {MAX_BODY_BYTES >> 20} MiB at most. Send files as an upload."
                )
            return message

        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                headers.setdefault(
                    "Cache-Control", "no-cache" if scope["path"].startswith("/static/") else "no-store"
                )
            await send(message)

        # No name holds a NUL, and PostgreSQL fails on one.
        has_nul = "\0" in scope["path"] or b"%00" in scope["query_string"]
        app = problem(400, "The address holds a NUL character.") if has_nul else self._app
        return await app(scope, receive if _UPLOAD.match(scope["path"]) else receive_bounded, send_hardened)

"""A request for predictions, by way of ASGI. Small ones mostly take the shortcut instead."""

import asyncio
import contextlib
from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from noria_core.gateway.snapshot import SUBSCRIPTION_HEADER, VERSION_HEADER
from noria_serving.calls import Call
from noria_serving.desk import Desk
from noria_serving.exchange import Request, passed_on, reply
from noria_serving.problems import HttpError
from noria_serving.targets import Target

UPLOAD_S = 120


async def predict(
    desk: Desk, request: Request, target: Target, more_headers: Mapping[str, str] | None = None
) -> Response:
    """It is admitted before its body is read, so the bodies in hand take a bounded amount of memory."""
    size = int(request.header(b"content-length") or 0)
    call = desk.admit(target, request.authorization, request.header(SUBSCRIPTION_HEADER.encode()), size)
    response: asyncio.Future[Response] = asyncio.get_running_loop().create_future()

    def answer(status: int, body: bytes, headers: Mapping[str, str] | None, version: int) -> None:
        if not response.done():
            response.set_result(reply(body, status, {**(headers or {}), VERSION_HEADER: str(version)}))

    call.reply, call.headers = answer, passed_on(request.scope["headers"], more_headers)
    try:
        call.body = await _body(desk, request, call, declared=bool(size))
    except HttpError as error:
        call.refuse(error)
    else:
        desk.send(call)
    # A stop cancels this task and then ends the call. The caller is told what was counted.
    with contextlib.suppress(asyncio.CancelledError):
        await asyncio.shield(response)
    return await response


async def _body(desk: Desk, request: Request, call: Call, declared: bool) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_S):
            async for chunk in request.chunks():
                if not declared:
                    desk.grow(call, len(chunk))
                body += chunk
    except TimeoutError:
        raise HttpError(HTTPStatus.REQUEST_TIMEOUT, f"The body did not arrive within {UPLOAD_S} s.") from None
    except asyncio.CancelledError:
        raise HttpError.unavailable("The gateway is stopping. Try again.") from None
    return bytes(body)

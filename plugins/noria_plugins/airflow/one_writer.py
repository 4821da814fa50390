"""Keeps Airflow's API server from waiting for its own lock on SQLite.

It writes its audit log on the event loop. If another request then holds the lock, that one needs the loop
to commit, and both stand still until the wait times out.
"""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from noria_core.accounts.guard import SAFE_METHODS


class OneWriter:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turn = app, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in SAFE_METHODS:
            await self._app(scope, receive, send)
            return
        # The body comes first, so that a slow sender keeps nobody waiting.
        body = [await receive()]
        while body[-1].get("more_body"):
            body.append(await receive())

        async def replay() -> Message:
            return body.pop(0) if body else await receive()

        async with self._turn:
            await self._app(scope, replay, send)

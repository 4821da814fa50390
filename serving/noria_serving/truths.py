"""Takes the true answers that callers send for their own calls."""

import asyncio
import sqlite3
from collections import Counter
from http import HTTPStatus

from pydantic import Field, ValidationError

from noria_core.errors import Refusal
from noria_core.gateway.log.records import KEY_TRUTHS, Receipt, Truth, TruthFrom, Truths
from noria_core.gateway.log.store import opened
from noria_core.gateway.log.truths import add_truths
from noria_core.home import Home
from noria_core.records import fault_sentence
from noria_serving.access import Grant
from noria_serving.dialects.bodies import too_large, unprocessable
from noria_serving.exchange import Request
from noria_serving.models import ServedModel
from noria_serving.problems import HttpError
from noria_serving.recorder import Recorder
from noria_serving.siblings import Siblings

SHAPE = '{"truths": [{"request_id": id, "row": 0, "truth": value}]}'
MOST_BYTES = 1 << 20
MOST_IN_HAND = 16
"""For each subscription."""
UPLOAD_S = 30


class _Sent(Truths):
    truths: list[Truth] = Field(max_length=KEY_TRUTHS)


class TruthDesk:
    def __init__(self, home: Home, recorder: Recorder, siblings: Siblings) -> None:
        self._home, self._recorder, self._siblings = home, recorder, siblings
        self._in_hand, self._turn = Counter[int](), asyncio.Lock()

    async def take(self, model: ServedModel, grant: Grant, request: Request) -> Receipt:
        allowed, subscription = model.route.logging.truth_from, grant.allowance.subscription
        if allowed is TruthFrom.NOBODY or (allowed is TruthFrom.WORKSPACE and grant.foreign):
            raise HttpError(
                HTTPStatus.FORBIDDEN, f'"{model.name}" takes no truth from this key. Ask its owner.'
            )
        if self._in_hand[subscription] >= MOST_IN_HAND:
            raise HttpError.unavailable("Too many of your truths are in hand. Send more in each request.")
        self._in_hand[subscription] += 1
        try:
            body = await _body(request)
            await self._siblings.flush()
            # One at a time, since its thread takes the interpreter from the calls.
            async with self._turn:
                await self._recorder.write()
                return await asyncio.to_thread(self._store, model.scene_id, subscription, body)
        finally:
            self._in_hand[subscription] -= 1

    def _store(self, scene_id: int, subscription: int, body: bytes) -> Receipt:
        try:
            truths = _Sent.model_validate_json(body).truths
            with opened(self._home, scene_id) as log:
                return add_truths(log, truths, subscription)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))[:100]
            raise unprocessable(f"{fault_sentence(where, fault['msg'])} Send {SHAPE}.") from None
        except Refusal as refusal:
            raise unprocessable(str(refusal)) from None
        except (OSError, sqlite3.OperationalError):
            raise HttpError.unavailable("The log cannot be written. Try again later.") from None


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_S):
            async for chunk in request.chunks():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise too_large(
                        "The body is over the limit of 1 MiB. Send the truths in several requests."
                    )
    except TimeoutError:
        raise HttpError(HTTPStatus.REQUEST_TIMEOUT, f"The body did not arrive within {UPLOAD_S} s.") from None
    return bytes(body)

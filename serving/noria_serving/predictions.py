"""From a request's body to its answer. Small, quick ones run on the event loop, and the rest beside it."""

import asyncio
import codecs
import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

import orjson

from noria_components.runtime import InputError
from noria_serving.dialects.uploads import FIELD, files_in, is_form
from noria_serving.exchange import HttpError, Request
from noria_serving.versions import LoadedVersion

MAX_ROWS = 10_000
MAX_LARGE_REQUESTS = 16
MAX_SLOW_REQUESTS = 256
# Up to these sizes, handing the work to a thread costs more than doing it.
SMALL_BYTES = 64 * 1024
SMALL_ROWS = 8

SHAPE = '{"rows": [{"column": value}]}'

Rows = list[dict[str, Any]]


class Predictor:
    def __init__(self) -> None:
        self.requests: Counter[str] = Counter()
        self.unseen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="batch")
        # A table's batch never waits behind an encoder.
        self._slow_threads = ThreadPoolExecutor(2, thread_name_prefix="slow")
        self._large = self._slow = 0

    async def answer(self, request: Request, loaded: LoadedVersion) -> bytes:
        unseen: Counter[str] = Counter()
        size = request.declared_size()
        if size is None or size > SMALL_BYTES:
            answer = await self._answer_large(request, loaded, unseen)
        elif loaded.slow:
            answer = await self._answer_slow(request, loaded, unseen)
        elif len(rows := _parse(await request.body())) > SMALL_ROWS:
            answer = await asyncio.wrap_future(self._threads.submit(_predict, loaded, rows, unseen))
        else:
            answer = _predict(loaded, rows, unseen)
        self.requests[loaded.address.name] += 1
        if unseen:
            self.unseen[loaded.address.name].update(unseen)
        return answer

    async def _answer_large(self, request: Request, loaded: LoadedVersion, unseen: Counter[str]) -> bytes:
        """Counted from before the body is read, so that waiting bodies take a bounded amount of memory."""
        if self._large >= MAX_LARGE_REQUESTS:
            raise HttpError.unavailable(
                f"{MAX_LARGE_REQUESTS} large requests are in hand. Try again shortly."
            )
        self._large += 1
        try:
            return await self._answer_aside(request, loaded, unseen)
        finally:
            self._large -= 1

    async def _answer_slow(self, request: Request, loaded: LoadedVersion, unseen: Counter[str]) -> bytes:
        if self._slow >= MAX_SLOW_REQUESTS:
            raise HttpError.unavailable(
                f"{MAX_SLOW_REQUESTS} requests are waiting for text and image models. Try again shortly."
            )
        self._slow += 1
        try:
            return await self._answer_aside(request, loaded, unseen)
        finally:
            self._slow -= 1

    async def _answer_aside(self, request: Request, loaded: LoadedVersion, unseen: Counter[str]) -> bytes:
        body, content_type = await request.body(), request.header(b"content-type")
        threads = self._slow_threads if loaded.slow else self._threads
        work = threads.submit(lambda: _predict(loaded, _rows(body, content_type, loaded), unseen))
        return await asyncio.wrap_future(work)


def _rows(body: bytearray, content_type: bytes, loaded: LoadedVersion) -> Rows:
    if is_form(content_type) and loaded.model.manifest.takes_images:
        return _bounded([{FIELD: content} for content in files_in(body, content_type)])
    return _parse(body)


def _parse(body: bytearray) -> Rows:
    try:
        document = orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise HttpError(
            HTTPStatus.BAD_REQUEST,
            f"The body is not JSON in UTF-8: {error}. Send {SHAPE}, with null for a missing value.",
        ) from error
    rows = document.get("rows") if isinstance(document, dict) else None
    if not isinstance(rows, list):
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, f'The body has no list named "rows". Send {SHAPE}.')
    return _bounded(rows)


def _bounded(rows: Rows) -> Rows:
    if len(rows) > MAX_ROWS:
        raise HttpError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"{len(rows):,} rows are over the limit of {MAX_ROWS:,}. Send them in several requests.",
        )
    return rows


def _predict(loaded: LoadedVersion, rows: Rows, unseen: Counter[str]) -> bytes:
    try:
        predictions = loaded.model.predict(rows, unseen)
    except InputError as error:
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from error
    return orjson.dumps(
        {
            "model": loaded.address.name,
            "version": loaded.address.version,
            "request_id": os.urandom(16).hex(),
            "predictions": predictions,
        }
    )

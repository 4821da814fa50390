import asyncio
import json
import threading
from pathlib import Path

import pytest

from noria_serving.exchange import HttpError, Request
from noria_serving.predictions import MAX_LARGE_REQUESTS, SMALL_BYTES, Predictor
from noria_serving.versions import Address, LoadedVersion


class HeldModel:
    """Answers a single row at once, and a batch only when released."""

    def __init__(self):
        self.released = threading.Event()

    def predict(self, rows, unseen):
        assert len(rows) == 1 or self.released.wait(30)
        return [{"value": 1.0}] * len(rows)


def request(rows):
    body = json.dumps({"rows": [{"text": "x" * (SMALL_BYTES // 500)}] * rows}).encode()

    async def receive():
        return {"type": "http.request", "body": body}

    return Request({"headers": [(b"content-length", b"%d" % len(body))]}, receive)


def test_batches_stall_no_single_row_and_only_so_many_wait():
    model, predictor = HeldModel(), Predictor()
    loaded = LoadedVersion(Address("price", 1, Path()), model)

    async def scenario():
        sizes = [100] + [1000] * MAX_LARGE_REQUESTS
        batches = [asyncio.create_task(predictor.answer(request(size), loaded)) for size in sizes]
        try:
            await asyncio.sleep(0)
            assert json.loads(await predictor.answer(request(1), loaded))["predictions"] == [{"value": 1.0}]
            with pytest.raises(HttpError, match="Try again") as refused:
                await predictor.answer(request(1000), loaded)
            assert refused.value.status == 503
            assert not any(batch.done() for batch in batches)
        finally:
            model.released.set()
        await asyncio.gather(*batches)
        await predictor.answer(request(1000), loaded)

    asyncio.run(scenario())
    assert predictor.requests["price"] == MAX_LARGE_REQUESTS + 3

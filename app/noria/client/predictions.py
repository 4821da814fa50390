"""A published model's answers for a table, fetched in batches."""

import json
from collections.abc import Iterator
from typing import Any

from tqdm.auto import tqdm

from noria.client.http import Api, Json

_MOST_ROWS = 2000
_MOST_BYTES = 4 << 20


def ask(api: Api, model: str, rows: list[Json], progress: bool) -> list[Json]:
    answers: list[Json] = []
    with tqdm(total=len(rows), unit=" rows", leave=False, delay=1, disable=not progress) as bar:
        for batch in _batches(rows):
            answers += api.call("POST", "listings", model, "predict", body={"rows": batch})["predictions"]
            bar.update(len(batch))
    return answers


def _batches(rows: list[Json]) -> Iterator[list[Json]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += len(json.dumps(row))
        if len(batch) == _MOST_ROWS or size > _MOST_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

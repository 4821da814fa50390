"""A published model's answers for a table or for images, fetched in batches."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from noria.client.http import Api, Json

# A model that embeds its rows must answer a batch before the portal stops waiting for the gateway.
_MOST_ROWS = 500
_MOST_BYTES = 4 << 20


def ask(api: Api, model: str, rows: list[Json], progress: bool) -> list[Json]:
    answers: list[Json] = []
    with tqdm(total=len(rows), unit=" rows", leave=False, delay=1, disable=not progress) as bar:
        for batch in _batches(rows):
            answers += api.call("POST", "listings", model, "predict", body={"rows": batch})["predictions"]
            bar.update(len(batch))
    return answers


def _with_content(row: Json) -> Json:
    return {
        name: base64.b64encode(cell.read_bytes()).decode() if isinstance(cell, Path) else cell
        for name, cell in row.items()
    }


def _batches(rows: list[Json]) -> Iterator[list[Json]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in map(_with_content, rows):
        batch.append(row)
        size += len(json.dumps(row))
        if len(batch) == _MOST_ROWS or size > _MOST_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

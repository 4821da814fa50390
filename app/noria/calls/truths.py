"""Sending any number of true answers, to the gateway or to the portal."""

import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from noria.calls.rows import plain_row
from noria.calls.sending import Json
from noria_core.errors import Refusal, TooLarge

Post = Callable[[list[Json]], Json]


def send_truths(truths: Iterable[Mapping[str, Any]], post: Post, most: int) -> Json:
    """The receipts, added up. A missing truth is passed over, since it may not be known yet."""
    if (pandas := sys.modules.get("pandas")) and isinstance(truths, pandas.DataFrame):
        truths = truths.to_dict("records")
    known = (truth for truth in map(_plain, truths) if truth["truth"] is not None)
    receipt: Json = {"stored": 0, "unknown": [], "overruled": []}
    while batch := list(islice(known, most)):
        try:
            _send(batch, post, receipt)
        except Refusal as refusal:
            if receipt["stored"]:
                before = f"{receipt['stored']:,} earlier truths were stored, and may be sent again."
                refusal.args = (f"{str(refusal).removesuffix(' Nothing was stored.')} {before}",)
            raise
    return receipt


def _send(batch: list[Json], post: Post, receipt: Json) -> None:
    try:
        answer = post(batch)
    except TooLarge:
        if not (half := len(batch) // 2):
            raise
        _send(batch[:half], post, receipt)
        _send(batch[half:], post, receipt)
    else:
        for name in receipt:
            receipt[name] += answer[name]


def _plain(truth: Mapping[str, Any]) -> Json:
    if not (isinstance(truth, Mapping) and "request_id" in truth and "truth" in truth):
        raise Refusal('Each truth must be a dict with "request_id" and "truth".')
    cells = {name: truth.get(name) for name in ("request_id", "row", "truth")}
    boxes = {"truth": cells.pop("truth")} if isinstance(cells["truth"], list) else {}
    return plain_row(cells) | boxes

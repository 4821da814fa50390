"""Sending any number of rows: in requests that the gateway takes, each tried again while that can help."""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from more_itertools import constrained_batches
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_before_delay

from noria_core.errors import Refusal, TooLarge

Json = dict[str, Any]
Ask = Callable[[list[Json]], list[Json]]

# It covers a spent minute of a rate limit, and a restart of the gateway.
PATIENCE_S = 90
# A model that embeds its rows must answer a batch before the caller stops waiting.
_MOST_ROWS = 500
_MOST_BYTES = 4 << 20
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.2, 5


def patiently(patience_s: float) -> Retrying:
    """It gives up at once on a wait that would outlast its patience, as a spent quota's does."""
    return Retrying(
        retry=retry_if_exception(lambda error: getattr(error, "retry_after_s", None) is not None),
        wait=_pause,
        stop=stop_before_delay(patience_s),
        reraise=True,
    )


def answers_to(rows: Iterable[Json], ask: Ask, together: Callable[[], bool]) -> Iterator[Json]:
    """One for each row, in order. Rows that the model reads `together` go in one request, or are refused.

    Finding that out may cost a request, so it is asked only before rows would be cut apart.
    """
    done, most, batches = 0, _MOST_ROWS, _batches(rows)
    first = list(islice(batches, 2))
    if len(first) > 1 and together():
        yield from ask([row for batch in chain(first, batches) for row in batch])
        return
    for batch in chain(first, batches):
        while batch:
            part = batch[:most]
            try:
                yield from ask(part)
            except Refusal as error:
                if not (isinstance(error, TooLarge) and len(part) > 1) or together():
                    _renumber(error, done)
                    raise
                # Explanations and files have limits of their own, and a gateway may set lower ones.
                most = (len(part) + 1) // 2
            else:
                done, batch = done + len(part), batch[len(part) :]


def _pause(state: RetryCallState) -> float:
    """Callers who were turned away together come back apart."""
    asked: int = getattr(state.outcome and state.outcome.exception(), "retry_after_s", 0)
    backoff: float = min(_FIRST_PAUSE_S * 2 ** min(state.attempt_number - 1, 10), _LONGEST_PAUSE_S)
    return asked + backoff * random.uniform(0.5, 1)


def _batches(rows: Iterable[Json]) -> Iterator[list[Json]]:
    cut = constrained_batches(rows, _MOST_BYTES, _MOST_ROWS, lambda row: len(json.dumps(row)), strict=False)
    return (list(batch) for batch in cut)


def _renumber(error: Refusal, before: int) -> None:
    """The gateway counts from the start of one request, and the caller from the first row."""
    error.args = (re.sub(r"^Row (\d+)", lambda row: f"Row {int(row[1]) + before}", str(error)),)

"""How an adapter reports on a long sound or video, and learns whether a caller is waiting for it.

check_length(seconds, in_call=120, in_batch=4 * 3600)
for start, piece in pieces:
    ...
    report_progress(start, seconds)
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from noria_core.errors import TooLarge

__all__ = ["report_progress"]

_listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


def report_progress(done: float, total: float) -> None:
    """For the row in hand, in any unit. It is cheap, and a guest must call it at least twice a minute."""
    if (listener := _listener.get()) and total > 0:
        listener(min(max(done / total, 0.0), 1.0))


def is_batch() -> bool:
    return _listener.get() is not None


def check_length(seconds: float, in_call: float, in_batch: float) -> None:
    """Refuse a sound or video that is too long. While decoding, pass the seconds read so far."""
    if seconds > in_batch:
        raise TooLarge(f"The file lasts over {in_batch:,g} seconds, which is the limit. Cut it into parts.")
    if seconds > in_call and not is_batch():
        raise TooLarge(
            f"The file lasts over {in_call:,g} seconds, which is the limit for a call. "
            f"Send it as a batch, which takes up to {in_batch:,g} seconds: `noria batches new MODEL FILE`."
        )


@contextmanager
def as_batch(listener: Callable[[float], None] = lambda share: None, every_s: float = 0) -> Iterator[None]:
    """Within it, nobody waits for an answer, and `listener` hears the share of each row that is done."""
    heard_at = -math.inf

    def now_and_then(share: float) -> None:
        nonlocal heard_at
        if time.monotonic() - heard_at >= every_s:
            listener(share)
            heard_at = time.monotonic()

    token = _listener.set(now_and_then)
    try:
        yield
    finally:
        _listener.reset(token)

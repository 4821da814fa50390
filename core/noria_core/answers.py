"""An HTTP answer that says no, as the error that it stands for."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from noria_core.errors import STATUSES, NoriaError, Refusal

_KINDS = {status: kind for kind, status in STATUSES.items()}


def error_in(answer: httpx.Response) -> NoriaError:
    explained = answer.headers.get("content-type") == "application/problem+json"
    message = answer.json()["detail"] if explained else f"{answer.url.host} answered {answer.status_code}."
    error = _KINDS.get(answer.status_code, Refusal if answer.is_client_error else NoriaError)(message)
    error.retry_after_s = _seconds(answer.headers.get("retry-after", ""))
    return error


def _seconds(header: str) -> int | None:
    """A proxy may give a date."""
    if header.isdecimal():
        return int(header)
    with suppress(ValueError):
        return max(0, math.ceil(parsedate_to_datetime(header).timestamp() - time.time()))
    return None

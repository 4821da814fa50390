"""Talking to Label Studio."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from itertools import count
from typing import Any

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from noria_core.errors import NoriaError
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings

_PAGE = 1000
_COUNTS_AT_ONCE = 100
_ANNOTATION = ("annotations", "result", "was_cancelled", "lead_time")


class Unreachable(NoriaError):
    """Label Studio is down, or restarting."""


# Loading them takes longer than most requests, and every open round is asked about again and again.
_certificates = cache(httpx.create_ssl_context)


@contextmanager
def connect(settings: Settings, token: str | None = None) -> Iterator[LabelStudio]:
    """A client that acts as Noria itself, or as the account that holds the API token `token`."""
    outside = settings.label_studio_url is not None
    try:
        # A retry could import a task twice. Each step finds out what is there instead.
        with httpx.Client(
            timeout=300, trust_env=outside, verify=_certificates(trust_env=outside), follow_redirects=True
        ) as http:
            yield LabelStudio(
                base_url=settings.url_of(Service.LABEL_STUDIO),
                api_key=token
                or settings.label_studio_token
                or load_secrets(settings.paths).label_studio_token,
                httpx_client=http,
                max_retries=0,
            )
    except httpx.TransportError as error:
        raise Unreachable(
            f"Label Studio does not answer ({error}). See `noria logs label-studio`."
        ) from error
    except ApiError as error:
        raise NoriaError(f"Label Studio answered {error.status_code}: {error.body}") from error


def tasks_of(
    studio: LabelStudio, project_id: int, *, annotations: bool = False, since: datetime | None = None
) -> Iterator[Any]:
    """Every task, or those changed after a time. The SDK's own paging ends in an error past the last page."""
    # The one list names the fields of tasks and of their annotations.
    include = ["id", "data", "updated_at", "is_labeled", *(_ANNOTATION if annotations else ())]
    query: dict[str, Any] = {"ordering": ["tasks:id"]}
    if since:
        query["filters"] = where(("updated_at", "greater", "Datetime", f"{since:%Y-%m-%dT%H:%M:%S.%fZ}"))
    for page in count(1):
        try:
            found: Any = studio.tasks.list(
                project=project_id,
                fields="all" if annotations else "task_only",
                include=",".join(include),
                query=json.dumps(query),
                resolve_uri=False,
                page=page,
                page_size=_PAGE,
                request_options=_plainly(since),
            )
        except ApiError as error:
            if error.status_code == httpx.codes.NOT_FOUND and page > 1:
                return
            raise
        yield from found.items or []
        if len(found.items or []) < _PAGE:
            return


def _plainly(since: datetime | None) -> Any:
    """Noria's own Label Studio then answers from two queries. Any other ignores it."""
    return {
        "additional_query_parameters": {"noria_since": (since or datetime.fromtimestamp(0, UTC)).isoformat()}
    }


def counts_of(studio: LabelStudio, project_ids: Collection[int]) -> dict[int, tuple[int, int]]:
    """By project, its tasks and how many are answered or skipped. One that has been deleted is not listed."""
    ids = list(map(str, project_ids))
    counts: dict[int, tuple[int, int]] = {}
    for start in range(0, len(ids), _COUNTS_AT_ONCE):
        found: Any = studio.projects.list_counts(
            ids=",".join(ids[start : start + _COUNTS_AT_ONCE]),
            include="id,task_number,finished_task_number",
            page_size=_COUNTS_AT_ONCE,
        )
        counts |= {one.id: (one.task_number or 0, one.finished_task_number or 0) for one in found.results}
    return counts


def where(*conditions: tuple[str, str, str, object]) -> Any:
    items = [
        {"filter": f"filter:tasks:{field}", "operator": operator, "type": kind, "value": value}
        for field, operator, kind, value in conditions
    ]
    return {"conjunction": "and", "items": items}

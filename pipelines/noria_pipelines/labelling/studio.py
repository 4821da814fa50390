"""Talking to Label Studio."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from noria_core.errors import NoriaError
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings

_PAGE = 500


@contextmanager
def connect(settings: Settings, token: str | None = None) -> Iterator[LabelStudio]:
    """A client that acts as Noria itself, or as the account that holds the API token `token`."""
    try:
        with httpx.Client(timeout=120, trust_env=False, follow_redirects=True) as http:
            yield LabelStudio(
                base_url=settings.url_of(Service.LABEL_STUDIO),
                api_key=token or load_secrets(settings.paths).label_studio_token,
                httpx_client=http,
            )
    except httpx.TransportError as error:
        raise NoriaError(f"Label Studio does not answer ({error}). See `noria logs label-studio`.") from error
    except ApiError as error:
        raise NoriaError(f"Label Studio answered {error.status_code}: {error.body}") from error


def tasks_of(studio: LabelStudio, project_id: int) -> Iterator[Any]:
    """Every task, with its annotations. The SDK's own paging ends in an error past the last page."""
    for page in count(1):
        try:
            found: Any = studio.tasks.list(project=project_id, fields="all", page=page, page_size=_PAGE)
        except ApiError as error:
            if error.status_code == httpx.codes.NOT_FOUND and page > 1:
                return
            raise
        yield from found.items or []
        if len(found.items or []) < _PAGE:
            return

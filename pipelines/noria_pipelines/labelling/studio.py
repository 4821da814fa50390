"""Talking to Label Studio."""

import re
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
    """A client that acts as the administrator, or as the owner of `token`."""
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


def invite_link(settings: Settings) -> str:
    """The address at which an annotator makes an account."""
    url, token = settings.url_of(Service.LABEL_STUDIO), load_secrets(settings.paths).label_studio_token
    answer = httpx.get(f"{url}/api/invite", headers={"Authorization": f"Token {token}"}, trust_env=False)
    return f"{url}/user/signup/?token={answer.raise_for_status().json()['token']}"


def account_token(settings: Settings, email: str, password: str) -> str:
    """Sign in, signing up first if need be. Accounts made through the API cannot sign in."""
    url = settings.url_of(Service.LABEL_STUDIO)
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as browser:
        for page in ("/user/login/", invite_link(settings)):
            csrf = re.findall(r'name="csrfmiddlewaretoken" value="([^"]+)"', browser.get(page).text)
            form = {"email": email, "password": password, "csrfmiddlewaretoken": csrf[0]}
            if browser.post(page, data=form).is_redirect:
                return str(browser.get("/api/current-user/token").raise_for_status().json()["token"])
    raise NoriaError(f"Label Studio would neither sign {email} in nor up.")

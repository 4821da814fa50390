"""The central portal, from a site. What it sends is bounded, and checked before it is used."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx
from pydantic import ValidationError

from noria_components.tables.wording import printable
from noria_core.errors import NoriaError, Refusal, Unauthenticated
from noria_core.gateway.releases import Release
from noria_core.names import DEFAULT_WORKSPACE

_TIMEOUT = httpx.Timeout(60, connect=15)
_LARGEST_DOCUMENT = 4 << 20
_WITHDRAWALS = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)


class Withdrawn(Refusal):
    """The portal itself says that this site may not have the listing."""


class Centre:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        # Without keep-alive, no request can meet a connection that the server is just closing.
        headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity", "Connection": "close"}
        self._http = httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=_TIMEOUT)

    def usual_workspace(self) -> str:
        """The token's only one, or else the default."""
        try:
            codes = [
                str(one["code"]) for one in json.loads(self._document("workspaces?page_size=2"))["items"]
            ]
        except (ValueError, LookupError, TypeError) as error:
            raise NoriaError(f"{self.url} does not answer as a Noria portal does.") from error
        return codes[0] if len(codes) == 1 else DEFAULT_WORKSPACE

    def release(self, workspace: str, name: str) -> Release:
        try:
            return Release.model_validate_json(self._document(_release_path(workspace, name)))
        except ValidationError as error:
            cause = printable(error.errors()[0]["msg"][:200])
            raise NoriaError(f"{self.url} sent no release that this site can use ({cause}).") from error

    def download(self, workspace: str, name: str, inside: str, part: Path, size: int) -> None:
        """Go on from what `part` holds, and write no more than `size` bytes in all."""
        offset = part.stat().st_size if part.exists() else 0
        if 0 < size <= offset:
            return
        headers = {"Range": f"bytes={offset}-"} if offset else {}
        with (
            self._get(f"{_release_path(workspace, name)}/{inside}", headers) as answer,
            part.open("ab") as file,
        ):
            left = size - file.truncate(offset if answer.status_code == HTTPStatus.PARTIAL_CONTENT else 0)
            for block in answer.iter_raw():
                left -= file.write(block[:left])
                if not left:
                    break

    def _document(self, path: str) -> bytes:
        with self._get(path, {}) as answer:
            return _bounded(answer)

    @contextmanager
    def _get(self, path: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
        """A redirect is not followed, so the token goes nowhere else."""
        try:
            with self._http.stream("GET", path, headers=headers) as answer:
                if not answer.is_success:
                    raise self._error(answer)
                yield answer
        except httpx.HTTPError as error:
            raise NoriaError(f"{self.url} does not answer ({printable(str(error)[:200])}).") from error

    def _error(self, answer: httpx.Response) -> NoriaError:
        """Only problem details are the portal's own word. A proxy's 404 must not take a model down."""
        detail: Any = None
        if answer.headers.get("content-type") == "application/problem+json":
            with suppress(ValueError, LookupError, TypeError):
                detail = json.loads(_bounded(answer))["detail"]
        if not isinstance(detail, str):
            return NoriaError(f"{self.url} answered {answer.status_code}.")
        said = f"{self.url} says: {printable(detail[:300])}"
        if answer.status_code == HTTPStatus.UNAUTHORIZED:
            return Unauthenticated(said)
        return Withdrawn(said) if answer.status_code in _WITHDRAWALS else NoriaError(said)


def _release_path(workspace: str, name: str) -> str:
    return f"workspaces/{workspace}/listings/{name}/release"


def _bounded(answer: httpx.Response) -> bytes:
    content = bytearray()
    for block in answer.iter_raw():
        content += block
        if len(content) > _LARGEST_DOCUMENT:
            raise NoriaError(f"{answer.url.host} sent a document of more than {_LARGEST_DOCUMENT >> 20} MiB.")
    return bytes(content)

"""The REST API from the caller's side: addresses, errors and paging."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx

from noria_core.answers import error_in
from noria_core.errors import NoriaError, Refusal

Json = dict[str, Any]
_PAGE_SIZE = 200
# Storing a large dataset is one request.
_TIMEOUT = httpx.Timeout(3600, connect=15, write=120)


class Unreachable(NoriaError):
    """No answer came, so the request may or may not have arrived."""


class Api:
    """The routes below one path. Each part of a further path is one segment, whatever characters it holds."""

    def __init__(self, http: httpx.Client, *prefix: object) -> None:
        self.http, self._prefix = http, prefix

    @classmethod
    def at(cls, url: str, token: str, *, local: bool) -> "Api":
        # Without keep-alive, no request can meet a connection that the server is just closing.
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        base = f"{url.rstrip('/')}/api/v1"
        # A node trusts the authorities that its machine does, as its keeper will.
        verify = ssl.create_default_context() if local and url.startswith("https") else True
        return cls(
            httpx.Client(base_url=base, headers=headers, timeout=_TIMEOUT, trust_env=not local, verify=verify)
        )

    def below(self, *path: object) -> "Api":
        return Api(self.http, *self._prefix, *path)

    def call(self, method: str, *path: object, body: Json | None = None, **query: object) -> Any:
        """The answer's JSON. Values that are None are not sent."""
        with self.stream(method, *path, json=body and given(body), params=given(query)) as answer:
            answer.read()
        return answer.json() if answer.content else None

    def every(self, *path: object, **query: Any) -> list[Json]:
        """The items of all pages."""
        items: list[Json] = []
        for page in count(1):
            found = self.call("GET", *path, **query, page=page, page_size=_PAGE_SIZE)
            items += found["items"]
            if page * _PAGE_SIZE >= found["total"]:
                break
        return items

    @contextmanager
    def stream(self, method: str, *path: object, **arguments: Any) -> Iterator[httpx.Response]:
        if "" in path:
            raise Refusal("A name cannot be empty.")
        url = "/".join(
            quote(str(part), safe="", errors="replace").replace(".", "%2E") for part in (*self._prefix, *path)
        )
        try:
            with self.http.stream(method, url, **arguments) as answer:
                if not answer.is_success:
                    answer.read()
                    raise error_in(answer)
                yield answer
        except httpx.TransportError as error:
            where = self.http.base_url.copy_with(path="")
            raise Unreachable(
                f"Noria does not answer at {where} ({error}). Is it up? `noria up` starts it."
            ) from error


def given(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}

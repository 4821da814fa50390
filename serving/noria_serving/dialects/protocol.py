"""What a dialect is given, and what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from noria_components.runtime import Manifest

Answers = list[dict[str, Any]]
Headers = Mapping[str, str]
"""In lower case."""


@dataclass(frozen=True, slots=True)
class Served:
    """The version that answers."""

    name: str
    version: int
    manifest: Manifest
    max_rows: int
    max_bytes: int


@dataclass(slots=True)
class Asked:
    rows: list[Any]
    explain: bool = False
    wishes: Any = None
    """Whatever else the dialect needs to write its answer."""
    request_id: str = ""
    """Of a call that is logged."""


class Dialect(Protocol):
    def read(self, body: bytes, headers: Headers, served: Served) -> Asked:
        """Raises `HttpError`. Of the headers it gets those in `PASSED_HEADERS`."""

    def write(self, asked: Asked, answers: Answers, served: Served) -> tuple[bytes, Headers | None]:
        """The body, and headers if it is more than plain JSON. An explained answer has `explanation`."""


PASSED_HEADERS = frozenset({b"content-type", b"content-encoding", b"inference-header-content-length"})

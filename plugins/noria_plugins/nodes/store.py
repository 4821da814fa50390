"""A keeper's calls to the artefact store. Each is one try."""

import ssl
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from noria_core.errors import NoriaError, Refusal, Unauthenticated
from noria_core.jobs import transfer

# The store answers an upload only when it has unpacked it, and packs a checkpoint before it sends it.
_FOR_FOLDERS = httpx.Timeout(1800, connect=5, write=60)
_FOR_FILES = httpx.Timeout(60, connect=5)


class Unreachable(NoriaError):
    """The store may answer later."""


class Store:
    def __init__(self, portal_url: str, token: str) -> None:
        self._http = httpx.Client(
            base_url=f"{portal_url.rstrip('/')}/internal/store",
            headers={"Authorization": f"Bearer {token or '-'}"},
            timeout=_FOR_FILES,
            # A proxy that is set for jobs' downloads must not be handed the token.
            trust_env=False,
            verify=ssl.create_default_context(),
        )

    def get_folder(self, route: str, folder: Path) -> None:
        with self._call("GET", route, timeout=_FOR_FOLDERS) as answer:
            transfer.unpack(answer.iter_bytes(), folder)

    def get_file(self, route: str, target: Path, drafts: Path, **query: str) -> None:
        """`drafts` is a folder on the same disk that no job can write in."""
        with self._call("GET", route, params=query) as answer:
            if answer.status_code == httpx.codes.NO_CONTENT:
                return
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=drafts, prefix=".draft.") as folder:
                with (draft := Path(folder, "file")).open("wb") as file:
                    file.writelines(answer.iter_bytes())
                with suppress(IsADirectoryError):
                    draft.replace(target)

    def put_folder(self, route: str, pieces: Iterable[bytes]) -> None:
        with self._call("PUT", route, content=pieces, timeout=_FOR_FOLDERS) as answer:
            answer.read()

    def put(self, route: str, content: bytes | Iterable[bytes], **query: str | int) -> bytes:
        with self._call("PUT", route, content=content, params=query) as answer:
            return answer.read()

    def shared(self) -> dict[str, int]:
        with self._call("GET", "/shared") as answer:
            answer.read()
            return dict(answer.json())

    @contextmanager
    def _call(self, method: str, route: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, route, **options) as answer:
                if not answer.is_success:
                    raise _failure(answer)
                yield answer
        except httpx.RequestError as error:
            raise Unreachable(f"the portal cannot be reached ({error or type(error).__name__})") from error


def _failure(answer: httpx.Response) -> NoriaError:
    answer.read()
    is_norias = answer.headers.get("content-type") == "application/problem+json"
    detail = answer.json()["detail"] if is_norias else f"status {answer.status_code}"
    if answer.status_code == httpx.codes.UNAUTHORIZED:
        return Unauthenticated(detail)
    # A proxy answers in many ways while the portal restarts, but its limit on sizes stays.
    if answer.status_code == 413 and not is_norias:
        return Refusal(
            "A proxy in front of the portal finds it too large (status 413). "
            "Lift its limit for /internal/store/, which in nginx is client_max_body_size."
        )
    if is_norias and answer.status_code in (403, 404, 409, 413, 422):
        return Refusal(detail)
    return Unreachable(f"the portal answers with an error ({detail})")

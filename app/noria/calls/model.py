"""A published model, for someone who has only its key."""

import json
import os
import re
import ssl
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload
from urllib.parse import quote

import httpx

from noria.calls.rows import plain_row
from noria.calls.sending import PATIENCE_S, Json, answers_to, patiently
from noria.calls.truths import send_truths
from noria_core.answers import error_in
from noria_core.errors import NoriaError, Refusal

if TYPE_CHECKING:
    import pandas as pd

KEY_VARIABLE = "NORIA_API_KEY"
Version = int | str | None

_NAME = r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)?"
_ENDPOINT = re.compile(rf"(https?://\S+/v1/models/{_NAME})(?:/versions/([a-z0-9_-]+))?(?:/predict)?/?")
_MOST_TRUTHS = 1000
_PASSING_STATUSES = (429, 502, 503, 504)
_PASSING_FAULTS = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)


class Answers(list[Json]):
    """One for each row, in order."""

    version: int | None = None


class Model:
    """`model` is the address on the model's card or, for the gateway on this machine, its name.

    Without `key` it reads NORIA_API_KEY. `version` is a number or an alias. A request that meets a busy or
    absent gateway is tried again for `patience` seconds. Threads may share one.
    """

    def __init__(
        self,
        model: str,
        key: str | None = None,
        *,
        version: Version = None,
        patience: float = PATIENCE_S,
        timeout: float = 120,
    ) -> None:
        self._url, named = _address(model.strip())
        self._version, self._patience = named if version is None else version, patience
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {_key(key)}", "Content-Type": "application/json"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            trust_env=self._url.host not in ("127.0.0.1", "localhost", "::1"),
        )

    def describe(self, version: Version = None) -> Json:
        """Its inputs, its classes, the fields of its answers and an example body."""
        return self._call("GET", self._path(version))

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, data: "pd.DataFrame", *, version: Version = None, explain: bool = False, ids: bool = False
    ) -> "pd.DataFrame": ...

    @overload
    def predict(
        self, data: object, *, version: Version = None, explain: bool = False, ids: bool = False
    ) -> Answers: ...

    def predict(
        self, data: object, *, version: Version = None, explain: bool = False, ids: bool = False
    ) -> "Answers | pd.DataFrame":
        """For a DataFrame, a DataFrame with its index. For rows, texts, images or sounds, a list.

        However many requests it takes, one version gives all the answers. With `ids`, each also has the
        `request_id` and the `row` that `send_truth` needs.
        """
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(data, pandas.DataFrame):
            from noria.calls.frames import frame_of, rows_of

            described = self.describe(version)
            answers = self._answers(rows_of(data, described), version, explain, ids)
            frame = frame_of(answers, data.index, described)
            for name in ("request_id", "row") if ids else ():
                frame[name] = [answer[name] for answer in answers]
            frame.attrs["version"] = answers.version
            return frame
        return self._answers(self._rows(data, version), version, explain, ids)

    def send_truth(self, truths: Iterable[Mapping[str, Any]]) -> Json:
        """For your own calls: dicts or a DataFrame with `request_id`, `row` and `truth`."""
        url = f"{self._url}/truth"
        return send_truths(truths, lambda batch: self._call("POST", url, {"truths": batch}), _MOST_TRUTHS)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"noria.Model({self._path(None)!r})"

    def _rows(self, data: object, version: Version) -> Iterator[Mapping[Any, object]]:
        inputs = cache(lambda: self.describe(version)["inputs"])
        items = data if isinstance(data, Iterable) and not isinstance(data, Mapping | str | bytes) else [data]
        return (item if isinstance(item, Mapping) else _as_row(item, inputs()) for item in items)

    def _answers(
        self, rows: Iterable[Mapping[Any, object]], version: Version, explain: bool, ids: bool
    ) -> Answers:
        answers = Answers()

        def ask(batch: list[Json]) -> list[Json]:
            body = {"rows": batch, "explain": explain}
            answer = self._call("POST", f"{self._path(answers.version or version)}/predict", body)
            answers.version = answer["version"]
            for row, prediction in enumerate(answer["predictions"] if ids else ()):
                prediction.update(request_id=answer["request_id"], row=row)
            return list(answer["predictions"])

        together = cache(lambda: bool(self.describe(version)["together"]))
        answers.extend(answers_to(map(plain_row, rows), ask, together))
        return answers

    def _path(self, version: Version) -> str:
        chosen = self._version if version is None else version
        return str(self._url) if chosen is None else f"{self._url}/versions/{quote(str(chosen), safe='')}"

    def _call(self, method: str, url: str, body: Json | None = None) -> Json:
        return patiently(self._patience)(self._attempt, method, url, body and json.dumps(body))

    def _attempt(self, method: str, url: str, content: Any) -> Json:
        try:
            answer = self._http.request(method, url, content=content)
        except httpx.TransportError as fault:
            error = NoriaError(f"The gateway does not answer at {self._url.netloc.decode()} ({fault}).")
            error.retry_after_s = 0 if isinstance(fault, _PASSING_FAULTS) and not _is_tls(fault) else None
            raise error from fault
        if not answer.is_success:
            error = error_in(answer)
            passing = answer.status_code in _PASSING_STATUSES
            error.retry_after_s = (error.retry_after_s or 0) if passing else None
            raise error
        if "json" not in answer.headers.get("content-type", ""):
            raise NoriaError(f"{url} is not a gateway's. Copy the address from the model's card.")
        return dict(answer.json())


def _address(model: str) -> tuple[httpx.URL, str | None]:
    """The model's address without a version, and the version that it names."""
    if re.fullmatch(_NAME, model):
        return httpx.URL(f"{_own_gateway(model)}/v1/models/{model}"), None
    if found := _ENDPOINT.fullmatch(model):
        try:
            return httpx.URL(found[1]), found[2]
        except httpx.InvalidURL as error:
            raise Refusal(f'"{model}" is not an address: {error}.') from error
    raise Refusal(
        f'"{model}" is neither a model\'s name, which is in lower case, nor an address such as '
        "https://noria.example.com/v1/models/churn/predict."
    )


def _own_gateway(name: str) -> str:
    from noria.services.stack import as_running
    from noria_core.settings import Service, load_settings

    if (settings := load_settings()).url:
        raise Refusal(f'NORIA_URL names a remote installation, so give the address on the card of "{name}".')
    return as_running(settings).url_of(Service.GATEWAY)


def _key(given: str | None) -> str:
    key = (os.environ.get(KEY_VARIABLE, "") if given is None else given).strip()
    if not (key and key.isascii() and key.isprintable()):
        raise Refusal(f"A call needs the model's key. Pass it as `key`, or set {KEY_VARIABLE}.")
    return key


def _as_row(value: object, inputs: list[Json]) -> Json:
    inputs = [column for column in inputs if not column.get("optional")] or inputs
    if len(inputs) > 1:
        names = ", ".join(f'"{column["name"]}"' for column in inputs)
        raise Refusal(f"Each row must be a dict, with the columns {names}.")
    is_path = inputs[0]["type"] in ("image", "audio", "video", "document") and isinstance(value, str)
    return {inputs[0]["name"]: Path(str(value)) if is_path else value}


def _is_tls(fault: BaseException | None) -> bool:
    """A certificate that is refused now will be refused in a minute."""
    while fault and not isinstance(fault, ssl.SSLCertVerificationError):
        fault = fault.__cause__ or fault.__context__
    return fault is not None

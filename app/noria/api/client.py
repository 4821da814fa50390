"""The REST API from the caller's side, as the CLI uses it."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from noria_components.tables.sources import find_sources
from noria_core.errors import NoriaError, Refusal
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.status import RunStatus


class Api:
    def __init__(self, settings: Settings) -> None:
        workspace = quote(settings.workspace, safe="")
        self._http = httpx.Client(
            base_url=f"{settings.url_of(Service.PORTAL)}/api/v1/workspaces/{workspace}",
            headers={
                "Authorization": f"Bearer {load_secrets(settings.paths).api_token}",
                "Connection": "close",
            },
            timeout=300,
            trust_env=False,
        )

    def call(self, method: str, *path: str, **arguments: Any) -> httpx.Response:
        """Each part of `path` is one segment, whatever characters it holds."""
        url = "/".join(quote(part, safe="", errors="replace").replace(".", "%2E") for part in path)
        try:
            answer = self._http.request(method, url, **arguments)
        except httpx.TransportError as error:
            raise NoriaError("Noria does not answer. Start it with `noria up`.") from error
        if not answer.is_success:
            explained = answer.headers.get("content-type") == "application/problem+json"
            message = answer.json()["detail"] if explained else f"Noria answered {answer.status_code}."
            raise (Refusal if answer.is_client_error else NoriaError)(message)
        return answer

    def upload(self, data: Path) -> str:
        data = data.absolute()
        sources = find_sources(data, data.name)
        upload = str(self.call("POST", "uploads").json()["id"])
        for source in sources:
            with source.path.open("rb") as file:
                self.call("PUT", "uploads", upload, *source.path.relative_to(data.parent).parts, content=file)
        return upload

    def start_run(self, data: Path, request: RunRequest) -> RunStatus:
        body = request.model_dump(mode="json") | {"upload": self.upload(data)}
        return RunStatus(**self.call("POST", "runs", json=body).json())

    def run_status(self, dag_run_id: str) -> RunStatus:
        return RunStatus(**self.call("GET", "runs", dag_run_id).json())

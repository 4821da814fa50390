"""Airflow's REST API, as far as runs need it."""

import time
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote

import httpx

from noria_core.errors import NoriaError, NotFound
from noria_core.secrets import ADMIN_USER, load_secrets
from noria_core.settings import Service, Settings
from noria_pipelines.runs.records import DAG_ID

_PARSING_PATIENCE_S = 90


class DagRun:
    def __init__(self, settings: Settings, dag_id: str, run_id: str) -> None:
        self._settings, self._url, self._run_id = settings, settings.url_of(Service.AIRFLOW), run_id
        self._dag = f"/dags/{dag_id}"
        self._run = f"{self._dag}/dagRuns/{quote(run_id, safe='')}"
        self.page = f"{self._url}{self._dag}/runs/{quote(run_id, safe='')}"

    def trigger(self, conf: dict[str, Any]) -> None:
        if self._parsed_dag()["is_paused"]:
            raise NoriaError(f"The DAG is paused. Switch it on at {self._url}{self._dag}.")
        self._call(
            "POST", f"{self._dag}/dagRuns", {"dag_run_id": self._run_id, "conf": conf, "logical_date": None}
        )

    def state(self) -> str:
        return str(self._call("GET", self._run)["state"])

    def task_states(self) -> dict[str, str | None]:
        tasks = self._call("GET", f"{self._run}/taskInstances")["task_instances"]
        return {task["task_id"]: task["state"] for task in tasks}

    def fail(self) -> None:
        self._call("PATCH", self._run, {"state": "failed"})

    def _parsed_dag(self) -> Any:
        """A new workspace's copy of the DAG is there once Airflow has parsed the file again."""
        with suppress(NotFound):
            return self._call("GET", self._dag)
        file = self._call("GET", f"/dags/{DAG_ID}")["file_token"]
        # Airflow refuses a second request while the first is pending.
        with suppress(NoriaError):
            self._call("PUT", f"/parseDagFile/{file}")
        deadline = time.monotonic() + _PARSING_PATIENCE_S
        while time.monotonic() < deadline:
            time.sleep(0.5)
            with suppress(NotFound):
                return self._call("GET", self._dag)
        raise NoriaError("Airflow has not loaded this workspace's DAG. See `noria logs airflow`.")

    def _call(self, method: str, path: str, body: object = None) -> Any:
        try:
            answer = self._send(method, path, body)
            if answer.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
                _token.cache_clear()
                answer = self._send(method, path, body)
        except httpx.HTTPError as error:
            raise NoriaError(f"Airflow does not answer ({error}). See `noria logs airflow`.") from error
        if answer.status_code == httpx.codes.NOT_FOUND:
            raise NotFound(f"Airflow does not know this: {answer.json()['detail']}")
        if answer.is_error:
            raise NoriaError(f"Airflow answered {answer.status_code}: {answer.text}")
        return answer.json()

    def _send(self, method: str, path: str, body: object) -> httpx.Response:
        token = _token(self._url, load_secrets(self._settings.paths).admin_password)
        headers = {"Authorization": f"Bearer {token}"}
        return _http(self._url).request(method, f"/api/v2{path}", json=body, headers=headers)


@cache
def _http(url: str) -> httpx.Client:
    # Without keep-alive, no request can meet a connection that Airflow is just closing.
    return httpx.Client(base_url=url, timeout=60, trust_env=False, headers={"Connection": "close"})


@cache
def _token(url: str, password: str) -> str:
    answer = _http(url).post("/auth/token", json={"username": ADMIN_USER, "password": password})
    return str(answer.raise_for_status().json()["access_token"])

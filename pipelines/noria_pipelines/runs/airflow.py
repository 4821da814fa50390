"""Airflow's REST API, as far as runs need it."""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from urllib.parse import quote

import httpx

from noria_core.accounts.identity import service_token
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Training
from noria_core.errors import NoriaError, NotFound
from noria_core.names import qualified
from noria_core.settings import Service
from noria_core.states import Made
from noria_pipelines.runs.records import DAG_ID, MIGRATION_DAG

_PARSING_PATIENCE_S = 90
# The most that Airflow gives at once.
_PAGE = 100
# For so long a new run may be waiting for Airflow to load its DAG.
_HANDOVER = timedelta(minutes=3)
ROUNDS_DAG = "annotation_rounds"


def dag_page(context: Context, dag_id: str = DAG_ID) -> str:
    return f"{context.settings.link_to(Service.AIRFLOW)}/dags/{qualified(context.workspace, dag_id)}"


class DagRun:
    def __init__(self, context: Context, run_id: str, dag_id: str = DAG_ID) -> None:
        self._context, self._run_id, self._dag_id = context, run_id, dag_id
        self._dag = f"/dags/{qualified(context.workspace, dag_id)}"
        self._run = f"{self._dag}/dagRuns/{quote(run_id, safe='')}"
        self._dag_page = dag_page(context, dag_id)
        self.page = f"{self._dag_page}/runs/{quote(run_id, safe='')}"

    def start(self, conf: dict[str, Any]) -> None:
        """Trigger the run or, if it has run before, clear it. A step that was done finds its work done."""
        if self._parsed_dag()["is_paused"]:
            raise NoriaError(f"The DAG is paused. A platform admin can switch it on at {self._dag_page}.")
        try:
            self._call("POST", f"{self._run}/clear", {"dry_run": False, "run_on_latest_version": True})
        except NotFound:
            self._call(
                "POST",
                f"{self._dag}/dagRuns",
                {"dag_run_id": self._run_id, "conf": conf, "logical_date": None},
            )

    def state(self) -> str:
        return str(self._call("GET", self._run)["state"])

    def is_over(self, asked_at: datetime) -> bool:
        """While Airflow does not answer, it is not."""
        with suppress(NoriaError):
            try:
                return self.state() in ("success", "failed")
            except NotFound:
                return now() - asked_at > _HANDOVER
        return False

    def task_states(self) -> dict[str, str | None]:
        tasks = self._call("GET", f"{self._run}/taskInstances")["task_instances"]
        return {task["task_id"]: task["state"] for task in tasks}

    def fail(self) -> None:
        self._call("PATCH", self._run, {"state": "failed"})

    def delete(self) -> None:
        with suppress(NotFound):
            self._call("DELETE", self._run)

    def _parsed_dag(self) -> Any:
        """A new workspace's copy of the DAG is there once Airflow has parsed the file again."""
        with suppress(NotFound):
            return self._call("GET", self._dag)
        # Airflow refuses a second request while the first is pending. A feed's DAG has no such twin.
        with suppress(NoriaError):
            file = self._call("GET", f"/dags/{self._dag_id}")["file_token"]
            self._call("PUT", f"/parseDagFile/{file}")
        deadline = time.monotonic() + _PARSING_PATIENCE_S
        while time.monotonic() < deadline:
            time.sleep(0.5)
            with suppress(NotFound):
                return self._call("GET", self._dag)
        raise NoriaError("Airflow has not loaded this workspace's DAG. See `noria logs airflow`.")

    def _call(self, method: str, path: str, body: object = None) -> Any:
        return _call(self._context, method, path, body)


def dag_of(training: Training) -> str:
    return DAG_ID if training.made is Made.TRAINED else MIGRATION_DAG


def run_of(context: Context, training: Training) -> DagRun:
    return DagRun(context, training.dag_run_id, dag_of(training))


def delete_dag(context: Context, dag_id: str) -> None:
    """With its runs. One that its file still makes comes back."""
    _call(context, "DELETE", f"/dags/{qualified(context.workspace, dag_id)}")


def asset_for(context: Context, dag_id: str, uri: str) -> int | None:
    """The id of an Asset, once this DAG waits for it."""
    assets = _call(context, "GET", f"/assets?dag_ids={qualified(context.workspace, dag_id)}")["assets"]
    return next((int(one["id"]) for one in assets if one["uri"] == uri), None)


def add_asset_event(context: Context, asset_id: int, extra: dict[str, object]) -> None:
    _call(context, "POST", "/assets/events", {"asset_id": asset_id, "extra": extra})


def unfinished_runs(context: Context) -> set[tuple[str, str]]:
    """Their DAG and run ids, in all workspaces."""
    runs = _every(context, "/dags/~/dagRuns?state=queued&state=running", "dag_runs")
    return {(run["dag_id"], run["dag_run_id"]) for run in runs}


def task_state(context: Context, dag_id: str, run_id: str, task_id: str, index: int) -> str | None:
    """A task that Airflow no longer knows counts as removed."""
    dag, run, task = (quote(part, safe="") for part in (dag_id, run_id, task_id))
    path = f"/dags/{dag}/dagRuns/{run}/taskInstances/{task}" + (f"/{index}" if index >= 0 else "")
    try:
        state: str | None = _call(context, "GET", path)["state"]
    except NotFound:
        return "removed"
    return state


def deferred_tasks(context: Context) -> set[tuple[str, str, str, int]]:
    """In all workspaces: each one's DAG, run, task and map index."""
    found = _every(context, "/dags/~/dagRuns/~/taskInstances?state=deferred", "task_instances")
    return {(one["dag_id"], one["dag_run_id"], one["task_id"], one["map_index"]) for one in found}


def _every(context: Context, query: str, name: str) -> list[Any]:
    found: list[Any] = []
    while True:
        found += (page := _call(context, "GET", f"{query}&limit={_PAGE}&offset={len(found)}")[name])
        if len(page) < _PAGE:
            return found


def _call(context: Context, method: str, path: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {service_token(context.settings, context.actor)}"}
    try:
        answer = _http(context.settings.url_of(Service.AIRFLOW)).request(
            method, path, json=body, headers=headers
        )
    except httpx.HTTPError as error:
        raise NoriaError(f"Airflow does not answer ({error}). See `noria logs airflow`.") from error
    if answer.status_code == httpx.codes.NOT_FOUND:
        raise NotFound(f"Airflow does not know this: {answer.text}")
    if answer.is_error:
        raise NoriaError(f"Airflow answered {answer.status_code}: {answer.text}")
    return answer.json() if answer.content else None


@cache
def _http(url: str) -> httpx.Client:
    # Without keep-alive, no request can meet a connection that Airflow is just closing.
    return httpx.Client(
        base_url=f"{url}/api/v2", timeout=60, trust_env=False, headers={"Connection": "close"}
    )

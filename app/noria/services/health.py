"""Asks each service whether it can do its work."""

from datetime import datetime

import httpx

from noria.services.airflow import dags_folder
from noria_core.secrets import SERVICE_USER, Secrets
from noria_core.settings import Service, Settings

_MAIN_DAG = "data_to_market"
_AIRFLOW_PARTS = ("metadatabase", "scheduler", "triggerer", "dag_processor")
_ROUTES = {
    Service.PORTAL: "/healthz",
    Service.AIRFLOW: "/api/v2/monitor/health",
    Service.MLFLOW: "/health",
    Service.LABEL_STUDIO: "/health",
    Service.GATEWAY: "/readyz",
}


def loopback_client() -> httpx.Client:
    # No proxy applies, and plain HTTP has no use for certificates, which are slow to load.
    return httpx.Client(trust_env=False, verify=False, timeout=10)


class Probe:
    def __init__(self, client: httpx.Client, settings: Settings, secrets: Secrets) -> None:
        self._client = client
        self._settings = settings
        self._secrets = secrets
        self._airflow_token = secrets.token_for(SERVICE_USER)

    def fault(self, service: Service) -> str | None:
        """What keeps the service from being healthy, if anything."""
        try:
            if service is Service.GATEWAY:
                self._ask_gateways(_ROUTES[service])
                return None
            answer = self._get(service, _ROUTES[service]).raise_for_status()
            return self._airflow_fault(answer) if service is Service.AIRFLOW else None
        except httpx.HTTPStatusError as error:
            return f"{error.request.url.path} answers {error.response.status_code}"
        except httpx.HTTPError:
            return "it does not answer"

    def gateway_problems(self) -> list[str]:
        """Why a published version is not being served."""
        try:
            answers = self._ask_gateways("/status", self._secrets.gateway_token)
        except httpx.HTTPError as error:
            return [f"The gateway did not give its status: {error}"]
        return list(dict.fromkeys(problem for answer in answers for problem in answer.json()["problems"]))

    def dag_error(self, since: float) -> str | None:
        """The traceback, if Airflow has failed to import the main DAG since that time."""
        try:
            answer = self._get(
                Service.AIRFLOW, "/api/v2/importErrors", self._airflow_token
            ).raise_for_status()
        except httpx.HTTPError:
            return None
        for error in answer.json()["import_errors"]:
            is_recent = datetime.fromisoformat(error["timestamp"]).timestamp() >= since
            if is_recent and error["filename"].endswith(f"{_MAIN_DAG}.py"):
                return str(error["stack_trace"]).strip()
        return None

    def _airflow_fault(self, health: httpx.Response) -> str | None:
        # The route answers 200 even with a dead scheduler.
        parts = health.json()
        if silent := [part for part in _AIRFLOW_PARTS if parts[part]["status"] != "healthy"]:
            return f"no heartbeat from its {', '.join(silent)}"
        if not (dags_folder() / f"{_MAIN_DAG}.py").exists():
            return None
        dag = self._get(Service.AIRFLOW, f"/api/v2/dags/{_MAIN_DAG}", self._airflow_token)
        if dag.status_code == httpx.codes.NOT_FOUND or dag.raise_for_status().json()["is_stale"]:
            return f"the DAG {_MAIN_DAG} is not parsed"
        return None

    def _ask_gateways(self, route: str, token: str | None = None) -> list[httpx.Response]:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        urls = self._settings.gateway_urls
        return [self._client.get(url + route, headers=headers).raise_for_status() for url in urls]

    def _get(self, service: Service, route: str, token: str | None = None) -> httpx.Response:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self._client.get(self._settings.url_of(service) + route, headers=headers)

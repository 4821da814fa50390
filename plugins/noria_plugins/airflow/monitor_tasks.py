"""The steps of `monitor` as Airflow tasks."""

from typing import Any

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from noria_plugins.airflow.steps import step


@task(multiple_outputs=False)
def prepare() -> dict[str, Any]:
    from noria_pipelines.monitoring.steps import prepare

    with step() as context:
        job = prepare(context, get_current_context()["params"]["scene"])
    if job is None:
        raise AirflowSkipException("No window is full, so no slot is needed.")
    return job.model_dump(mode="json")


@task
def collect(job_key: Any) -> None:
    from noria_pipelines.monitoring.steps import collect

    with step() as context:
        collect(context, job_key)

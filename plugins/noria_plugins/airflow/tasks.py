"""The use cases of a run, as Airflow tasks. Each imports its own, so that parsing a DAG stays quick."""

from typing import Any

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from noria_plugins.airflow.steps import step


@task
def ingest() -> int:
    from noria_pipelines.runs.ingest import ingest

    airflow = get_current_context()
    with step() as context:
        return ingest(context, airflow["run_id"], airflow["params"])


@task
def validate(training: Any) -> int:
    from noria_pipelines.runs.validate import validate

    with step() as context:
        validate(context, training)
    return int(training)


@task(multiple_outputs=False)
def training_job(training: Any) -> dict[str, Any]:
    from noria_pipelines.runs.train import training_job

    with step() as context:
        return training_job(context, training).model_dump(mode="json")


@task
def register(job_key: Any) -> int:
    from noria_pipelines.runs.register import register

    with step() as context:
        return register(context, job_key)


@task
def gate(training: Any) -> int:
    from noria_pipelines.runs.gate import gate

    with step() as context:
        gate(context, training)
    return int(training)


@task
def publish(training: Any) -> None:
    from noria_pipelines.runs.publish import publish

    with step() as context:
        published = publish(context, training)
    if not published:
        raise AirflowSkipException("The version did not pass the gate, or the run was asked not to publish.")

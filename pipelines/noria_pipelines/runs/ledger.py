"""The training row behind each DAG run. Steps pass its id to each other, and note on it what they made."""

from collections.abc import Iterable
from dataclasses import replace

from noria_components.tables.schema import Problem
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Scene, Training
from noria_core.errors import NoriaError, Refusal
from noria_pipelines.runs.records import Failure, RunRequest


def find(context: Context, dag_run_id: str) -> Training | None:
    return context.first(context.select(Training).where(Training.dag_run_id == dag_run_id))


def begin(context: Context, dag_run_id: str, request: RunRequest) -> Training:
    return find(context, dag_run_id) or context.add(
        Training(dag_run_id=dag_run_id, created_by=context.actor, request=request.model_dump(mode="json"))
    )


def as_starter(context: Context, dag_run_id: str) -> Context:
    """Airflow knows a run from the API only by the API's own account; the ledger knows who asked."""
    training = find(context, dag_run_id)
    return replace(context, actor=training.created_by) if training else context


def record_failure(context: Context, dag_run_id: str, error: Exception) -> None:
    if training := find(context, dag_run_id):
        message = str(error) if isinstance(error, NoriaError) else f"{type(error).__name__}: {error}"
        failure = Failure(message=message, refused=isinstance(error, Refusal))
        context.update(training, failure=failure.model_dump())


def add_notes(context: Context, training: Training, problems: Iterable[Problem]) -> None:
    """Keep remarks for the run's summary, each once, and put them in the task's log."""
    notes = list(context.get(Training, training.id).notes)
    for problem in problems:
        print(f"{problem.severity}: {problem.message}")
        if (note := problem.model_dump(mode="json")) not in notes:
            notes.append(note)
    context.update(training, notes=notes)


def data_of(training: Training) -> DatasetVersion:
    """The dataset version to train on: the one with the settled labels, if there is one."""
    if version := training.labelled or training.ingested:
        return version
    raise Refusal("This run has no data yet. Run its ingest step first.")


def scene_of(training: Training) -> Scene:
    if training.scene is None:
        raise Refusal("This run has no model yet. Run its ingest step first.")
    return training.scene


def job_key(training: Training) -> str:
    return f"training-{training.id}"


def training_of(context: Context, key: str) -> Training:
    return context.get(Training, int(key.removeprefix("training-")))

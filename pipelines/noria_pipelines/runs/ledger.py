"""The training row behind each DAG run. Steps pass its id to each other, and note on it what they made."""

import secrets
from collections.abc import Iterable
from datetime import datetime

from noria_components.signatures import CUSTOM
from noria_components.tables.masking import redact
from noria_components.tables.schema import Problem
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import DatasetVersion, Scene, Training
from noria_core.errors import NotFound, Refusal
from noria_core.jobs.protocol import Shard
from noria_core.jobs.queue import lead_shard
from noria_core.states import Made, TrainingState
from noria_pipelines.runs.records import RunRequest, Terms, failure_of


def find(context: Context, dag_run_id: str) -> Training | None:
    return context.first(context.select(Training).where(Training.dag_run_id == dag_run_id))


def get(context: Context, reference: str) -> Training:
    """By its id, or by the id of its run in Airflow."""
    if reference.isascii() and reference.isdigit() and len(reference) < 20:
        return context.get(Training, int(reference))
    if training := find(context, reference):
        return training
    raise NotFound(f'There is no training "{reference}" in this workspace.')


def new_run_id() -> str:
    return f"run_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(2)}"


def add(context: Context, dag_run_id: str, request: Terms, /, **known: object) -> Training:
    columns = {"request": request.model_dump(mode="json")} | known
    return context.add(Training(dag_run_id=dag_run_id, created_by=context.actor, **columns))


def request_of(training: Training) -> RunRequest:
    """Of an import or an optimisation, only the terms."""
    return (RunRequest if training.made is Made.TRAINED else Terms).among(training.request).as_run()


def original_of(context: Context, training: Training) -> Training:
    """The version that a line of optimisations began with, as far back as it still goes."""
    while training.source_id:
        training = context.get(Training, training.source_id)
    return training


def is_bare(context: Context, training: Training) -> bool:
    """Whether the version came without labelled data, and so has none to be watched by or retrained on."""
    if scene_of(training).kind == CUSTOM:
        return True
    return not training.scores and original_of(context, training).made is not Made.TRAINED


def mark_running(context: Context, training: Training, **more: object) -> None:
    started_at = training.started_at or now()
    context.update(training, state=TrainingState.TRAINING, started_at=started_at, ended_at=None, **more)


def note_step(context: Context, dag_run_id: str, began: datetime) -> None:
    """A step has begun, perhaps because someone cleared it in Airflow. What failed before is over."""
    training = find(context, dag_run_id)
    if training and (training.failure or training.state is not TrainingState.TRAINING):
        # A step that was already under way when the training was stopped does not take the stop back.
        is_cleared = training.ended_at is not None and began > training.ended_at
        mark_running(context, training, failure=None, **({"stopped": False} if is_cleared else {}))


def record_failure(context: Context, dag_run_id: str, error: Exception) -> None:
    if training := find(context, dag_run_id):
        context.update(training, failure=failure_of(error))


def add_notes(context: Context, training: Training, problems: Iterable[Problem]) -> None:
    """Keep remarks for the run's summary, each once, and put them in the task's log."""
    notes = list(context.get(Training, training.id).notes)
    sensitive = sensitive_of(training)
    for problem in (one.model_copy(update={"message": redact(one.message, sensitive)}) for one in problems):
        print(f"{problem.severity}: {problem.message}")
        if (note := problem.model_dump(mode="json")) not in notes:
            notes.append(note)
    context.update(training, notes=notes)


def data_of(training: Training) -> DatasetVersion:
    """The dataset version to train on: the one with the settled labels, if there is one."""
    if version := training.labelled or training.ingested:
        return version
    if training.made is not Made.TRAINED:
        raise Refusal("This needs a version's dataset, and this version came without one.")
    raise Refusal("This run has no data yet. Run its ingest step first.")


def sensitive_of(training: Training) -> list[str]:
    return list(training.ingested.dataset.sensitive) if training.ingested else []


def scene_of(training: Training) -> Scene:
    if training.scene is None:
        raise Refusal("This run has no scene yet. Run its ingest step first.")
    return training.scene


def job_key(training: Training) -> str:
    return f"training-{training.id}"


def job_shard(context: Context, training: Training) -> Shard:
    return lead_shard(context, job_key(training))


def training_of(context: Context, key: str) -> Training:
    return context.get(Training, int(key.removeprefix("training-")))

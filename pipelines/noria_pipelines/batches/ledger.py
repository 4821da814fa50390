"""The row behind each run of `batch_predict`, and where its files lie."""

import shutil
from pathlib import Path

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Batch
from noria_core.database.tables.batches import BatchState
from noria_core.errors import NotFound
from noria_core.jobs.protocol import Shard
from noria_core.jobs.queue import lead_shard
from noria_pipelines.batches.records import DAG_ID
from noria_pipelines.runs.airflow import DagRun
from noria_pipelines.runs.records import failure_of


def find(context: Context, dag_run_id: str) -> Batch | None:
    return context.first(context.select(Batch).filter_by(dag_run_id=dag_run_id))


def get(context: Context, number: int) -> Batch:
    try:
        return context.get(Batch, number)
    except NotFound:
        raise NotFound(f"There is no batch {number} in this workspace.") from None


def run_of(context: Context, batch: Batch) -> DagRun:
    return DagRun(context, batch.dag_run_id, DAG_ID)


def job_key(batch: Batch) -> str:
    return f"batch-{batch.id}"


def batch_of(context: Context, key: str) -> Batch:
    return get(context, int(key.removeprefix("batch-")))


def shard_of(context: Context, batch: Batch) -> Shard:
    return lead_shard(context, job_key(batch))


def results_folder(context: Context, batch: Batch) -> Path:
    return context.folder / "batches" / str(batch.id)


def record_failure(context: Context, dag_run_id: str, error: Exception) -> None:
    """It is shown if the run fails. Airflow may try the step again first."""
    if batch := find(context, dag_run_id):
        context.update(batch, failure=failure_of(error))


def end(context: Context, batch: Batch, state: BatchState, **values: object) -> Batch:
    """Its copy of the rows goes, and so do the parts. The job's log stays."""
    ended = context.update(batch, state=state, ended_at=now(), **values)
    shard = shard_of(context, batch)
    for folder in (shard.inputs, shard.outputs):
        shutil.rmtree(folder, ignore_errors=True)
    return ended

"""Starting, cancelling and deleting batches. Each is one run of `batch_predict`."""

import secrets
import shutil
from contextlib import suppress

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Batch
from noria_core.database.tables.batches import BatchState
from noria_core.errors import Conflict, NoriaError, NotFound
from noria_core.jobs import queue
from noria_pipelines.batches import ledger, watching
from noria_pipelines.batches.admission import admit
from noria_pipelines.batches.records import BatchRequest, BatchView
from noria_pipelines.runs.records import failure_of

# Airflow checks these against the choices of its form, which may be seconds old. The row holds them.
_CHOICES = {"dataset", "dataset_version", "file"}


@needs(Permission.TRAIN)
def create_batch(context: Context, request: BatchRequest) -> BatchView:
    batch = add(context, f"batch_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(3)}", request)
    try:
        start(context, batch)
    except NoriaError as error:
        ledger.end(context, batch, BatchState.FAILED, failure=failure_of(error))
        raise
    return watching.view_of(context, batch)


def add(context: Context, dag_run_id: str, request: BatchRequest, timetable: int | None = None) -> Batch:
    """The alias and the dataset's latest version are looked up here, once."""
    found = admit(context, request)
    batch = Batch(
        dag_run_id=dag_run_id,
        created_by=context.actor,
        request=request.model_dump(mode="json"),
        state=BatchState.RUNNING,
        source=found.source,
        scene_id=found.listing.scene_id,
        model_version=found.version,
        data_id=found.data and found.data.id,
        timetable_id=timetable,
    )
    _audit(context, "batch.started", batch := context.add(batch))
    return batch


def start(context: Context, batch: Batch) -> None:
    conf = BatchRequest(**batch.request).model_dump(mode="json", exclude_defaults=True, exclude=_CHOICES)
    run = ledger.run_of(context, batch)
    # Starting a run that is there would clear it.
    try:
        run.state()
    except NotFound:
        run.start(conf)


@needs(Permission.TRAIN)
def cancel_batch(context: Context, number: int) -> BatchView:
    watching.caught_up(context, ledger.get(context, number))
    if not _cancel(context, number):
        raise Conflict(f"Batch {number} has ended, so there is nothing to cancel.")
    _audit(context, "batch.cancelled", ledger.get(context, number))
    return watching.describe_batch(context, number)


@needs(Permission.TRAIN)
def delete_batch(context: Context, number: int) -> None:
    """With its result. One that runs is cancelled first."""
    batch = ledger.get(context, number)
    if batch.created_by != context.actor:
        context.require(Permission.DELETE)
    drop(context, batch)
    _audit(context, "batch.deleted", batch)


def drop(context: Context, batch: Batch) -> None:
    _cancel(context, batch.id)
    # A run that stays is only a record: clearing it would start a new batch, as its parameters say.
    with suppress(NoriaError):
        ledger.run_of(context, batch).delete()
    with context.writing() as session:
        session.execute(delete(Batch).filter_by(id=batch.id))
    for folder in (ledger.results_folder(context, batch), ledger.shard_of(context, batch).job.root):
        shutil.rmtree(folder, ignore_errors=True)


def _cancel(context: Context, number: int) -> bool:
    with context.lock(f"batch.{number}"):
        batch = ledger.get(context, number)
        if batch.state is not BatchState.RUNNING:
            return False
        if job := queue.latest_status(context, ledger.job_key(batch)):
            queue.cancel(context, job.id)
        ledger.end(context, batch, BatchState.CANCELLED)
    # If Airflow is down, the run's next step finds the batch cancelled.
    with suppress(NoriaError):
        ledger.run_of(context, batch).fail()
    return True


def _audit(context: Context, action: str, batch: Batch) -> None:
    context.audit(action, batch.scene.code, batch=batch.id, source=batch.source)

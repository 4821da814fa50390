"""Where batches stand. Airflow is asked only about those that run."""

from sqlalchemy import select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import Batch, Scene
from noria_core.database.tables.batches import BatchState
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.paging import Page
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.batches import ledger
from noria_pipelines.batches.records import BatchSearch, BatchView, Tally
from noria_pipelines.datasets.lookup import address_of
from noria_pipelines.runs.records import Failure
from noria_pipelines.scenes.lookup import get_scene


@needs(Permission.READ)
def list_batches(context: Context, search: BatchSearch) -> Page[BatchView]:
    query = context.select(Batch).join(Scene).where(search.within(Scene.name, Scene.code, Batch.source))
    if search.model:
        query = query.where(Batch.scene_id == get_scene(context, search.model).id)
    if search.state:
        query = query.where(Batch.state == search.state)
    if search.timetable:
        query = query.where(Batch.timetable_id == search.timetable)
    with context.reading() as session:
        return search.of(session, query.order_by(Batch.id.desc()), lambda row: view_of(context, row))


@needs(Permission.READ)
def describe_batch(context: Context, number: int) -> BatchView:
    return view_of(context, caught_up(context, ledger.get(context, number)))


def catch_up_batches(settings: Settings) -> None:
    """Note the runs that have failed with nobody watching. One that succeeds says so itself."""
    with transaction(settings, writing=False) as session:
        running = session.scalars(select(Batch).filter_by(state=BatchState.RUNNING)).all()
    for batch in running:
        caught_up(Context(settings, SERVICE_USER, batch.workspace), batch)


def caught_up(context: Context, batch: Batch) -> Batch:
    """While its job lives, so does its run: a job whose task has ended is cancelled."""
    job = queue.latest_status(context, ledger.job_key(batch))
    if (
        batch.state is not BatchState.RUNNING
        or (job and not job.state.ended)
        or not ledger.run_of(context, batch).is_over(batch.created_at)
    ):
        return batch
    with context.lock(f"batch.{batch.id}"):
        batch = ledger.get(context, batch.id)
        # It may have finished, or been cleared in Airflow, since it was read.
        if batch.state is not BatchState.RUNNING or not ledger.run_of(context, batch).is_over(
            batch.created_at
        ):
            return batch
        job = queue.latest_status(context, ledger.job_key(batch))
        if job and job.state is JobState.CANCELLED:
            return ledger.end(context, batch, BatchState.CANCELLED)
        failure = Failure(message="The run failed in Airflow. Its logs there say why.", refused=False)
        if job and job.state is JobState.FAILED:
            message = job.reason if job.refused else f"Job {job.id} did not finish: {job.reason}."
            failure = Failure(message=message, refused=job.refused)
        return ledger.end(context, batch, BatchState.FAILED, failure=batch.failure or failure.model_dump())


def view_of(context: Context, batch: Batch) -> BatchView:
    tally = Tally.model_validate(batch.outcome or ledger.shard_of(context, batch).details() or {})
    return BatchView.model_validate(
        {name: getattr(batch, name) for name in BatchView.FROM_ROW}
        | dict(tally)
        | {
            "model": batch.scene.code,
            "model_name": batch.scene.name,
            "version": batch.model_version,
            "dataset": batch.data and address_of(context, batch.data.dataset),
            "dataset_version": batch.data and batch.data.number,
            "keep": batch.request["keep"],
            "timetable": batch.timetable_id,
            "format": tally.format if batch.state is BatchState.SUCCEEDED else None,
            "failure": batch.failure if batch.state is BatchState.FAILED else None,
            "job": queue.latest_status(context, ledger.job_key(batch)),
            "url": ledger.run_of(context, batch).page if batch.model_version else None,
        }
    )

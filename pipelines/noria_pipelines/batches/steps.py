"""The steps of `batch_predict` around its job. Each can run twice with one result."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from noria_components.labels.media_table import MD5, MEDIA_FOLDER
from noria_components.tables.table import load_table
from noria_core.context import Context
from noria_core.database.tables import Batch
from noria_core.database.tables.batches import BatchState
from noria_core.errors import NoriaError, Refusal
from noria_core.files import staged_folder
from noria_core.jobs.records import JobRequest
from noria_pipelines.batches import admission, control, ledger
from noria_pipelines.batches.parts import Parts
from noria_pipelines.batches.records import DATA, MODEL, SHELF, STORES, BatchRequest, JobSpec, Tally
from noria_pipelines.datasets import media, uploads, versions
from noria_pipelines.datasets.content import FILES
from noria_pipelines.datasets.lookup import version_by_id
from noria_pipelines.datasets.records import Holds
from noria_pipelines.features.storing import link_stores
from noria_pipelines.shelves.lookup import copy_shelf


def prepare(context: Context, dag_run_id: str, params: Mapping[str, Any]) -> JobRequest:
    """Put the model and the rows in the job's folder, and say what it asks the scheduler for."""
    batch = ledger.find(context, dag_run_id) or control.add(
        context, dag_run_id, BatchRequest.parse(dict(params))
    )
    request, shard = BatchRequest(**batch.request), ledger.shard_of(context, batch)
    with context.lock(f"batch.{batch.id}"):
        batch = ledger.get(context, batch.id)
        if batch.state is BatchState.CANCELLED:
            raise Refusal(f"Batch {batch.id} was cancelled. Start a new one.")
        if batch.state is not BatchState.SUCCEEDED:
            # This may be another try, or someone may have cleared the run in Airflow.
            batch = context.update(batch, state=BatchState.RUNNING, ended_at=None, failure=None)
    if batch.state is BatchState.RUNNING and not (shard.inputs / MODEL).exists():
        # Parts that are still there may be of a file that has changed since.
        shutil.rmtree(shard.outputs, ignore_errors=True)
        with staged_folder(shard.inputs) as inputs:
            shard.create(_stage(context, batch, request, inputs).model_dump(mode="json"))
    print(f"Batch {batch.id}: {batch.source}, with version {batch.model_version} of {batch.scene.code}")
    job = admission.job_request(context, request, batch.scene.kind, shard.inputs / DATA, shard.inputs / MODEL)
    return job.model_copy(
        update={"key": ledger.job_key(batch), "name": f"Batch {batch.id}: {batch.scene.code}"}
    )


def collect(context: Context, job_key: str) -> None:
    """Join the job's parts into the result."""
    number = ledger.batch_of(context, job_key).id
    with context.lock(f"batch.{number}"):
        batch = ledger.get(context, number)
        if batch.state in (BatchState.SUCCEEDED, BatchState.CANCELLED):
            return
        shard = ledger.shard_of(context, batch)
        tally, parts = Tally.model_validate(shard.details() or {}), Parts(shard.outputs)
        if parts.rows != tally.total:
            raise NoriaError(f"The job of batch {number} left only {parts.rows:,} rows. Start a new batch.")
        with (
            staged_folder(ledger.results_folder(context, batch)) as folder,
            (folder / f"predictions.{tally.format}").open("wb") as result,
        ):
            for file in (parts.header, *parts.files):
                result.write(file.read_bytes())
            result.flush()
            os.fsync(result)
        ledger.end(context, batch, BatchState.SUCCEEDED, outcome=tally.model_dump(mode="json"), failure=None)
    uploads.discard(context, batch.request["upload"])
    print(f"Batch {number} has scored {parts.rows:,} rows. To fetch them: noria batches download {number}")


def _stage(context: Context, batch: Batch, request: BatchRequest, inputs: Path) -> JobSpec:
    listing = admission.published(context, batch.scene.code)
    model = admission.model_folder(context, listing, batch.model_version or 0)
    shutil.copytree(model, inputs / MODEL, copy_function=os.link)
    link_stores(context, model, inputs / STORES)
    copy_shelf(context, batch.scene_id, model, inputs / SHELF)
    (folder := inputs / DATA).mkdir()
    stored = version_by_id(context, batch.data_id or 0) if request.dataset else None
    is_media = bool(stored and stored.dataset.holds == Holds.MEDIA)
    if stored:
        versions.fetch(context, stored, FILES[:1], folder)
        source = (folder / FILES[0]).rename(folder / f"{stored.dataset.code}.parquet")
        if is_media:
            media.stage(context, stored.dataset, load_table(source).frame[MD5], folder / MEDIA_FOLDER)
    else:
        source = _copy(admission.file_of(context, request), folder)
    return JobSpec(
        source=source.name,
        stored_media=is_media,
        options=request.read_options(),
        keep=request.keep,
        values=admission.values_for(
            admission.interface_of(context, listing, batch.model_version or 0), request
        ),
        intervals=request.intervals,
        in_utc=tuple(one["name"] for one in stored.dataset.columns if one.get("utc")) if stored else (),
        most_bytes=uploads.most_bytes(context),
        sensitive=tuple(stored.dataset.sensitive) if stored else (),
    )


def _copy(entry: Path, folder: Path) -> Path:
    """Not a link, since the file may be written again while the job reads it for a second time."""
    if not entry.is_dir():
        return shutil.copyfile(entry, folder / entry.name)
    return shutil.copytree(
        entry,
        folder / entry.name,
        ignore=lambda parent, names: [n for n in names if Path(parent, n).is_symlink()],
    )

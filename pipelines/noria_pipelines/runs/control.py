"""Starting, watching and stopping a run of `data_to_market`."""

import secrets

from noria_components.training.records import TrainingResult
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Training
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.extensions import extension_names
from noria_core.jobs import queue
from noria_core.jobs.records import JobState, Needs
from noria_core.names import qualified
from noria_pipelines.datasets import inbox
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.labelling.records import RoundStatus
from noria_pipelines.market.listings import find_listing, view_of
from noria_pipelines.runs import ledger
from noria_pipelines.runs.airflow import DagRun
from noria_pipelines.runs.records import DAG_ID, Failure, RunRequest
from noria_pipelines.runs.status import STEPS, DataView, RunStatus


def start_run(context: Context, request: RunRequest) -> RunStatus:
    request.require_one_source()
    _refuse_early(context, request)
    request = _by_id(context, request)
    dag_run_id = f"run_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(2)}"
    training = ledger.begin(context, dag_run_id, request)
    try:
        _dag_run(context, dag_run_id).trigger(request.model_dump(mode="json", exclude_defaults=True))
    except NoriaError as error:
        ledger.record_failure(context, training.dag_run_id, error)
        raise
    return run_status(context, dag_run_id)


def run_status(context: Context, dag_run_id: str) -> RunStatus:
    run = _dag_run(context, dag_run_id)
    # The run's state is read first, so that once it says "ended", everything else is final.
    state, tasks = run.state(), run.task_states()
    training = ledger.find(context, dag_run_id)
    facts = _facts(context, training) if training else {}
    if state == "failed":
        unexplained = Failure(
            message=f"The run failed or was stopped. Its logs are at {run.page}", refused=False
        )
        facts["failure"] = (training and training.failure) or unexplained
    steps = {step: tasks.get(step) for step in STEPS}
    return RunStatus.model_validate(
        {"dag_run_id": dag_run_id, "url": run.page, "state": state, "steps": steps, **facts}
    )


def stop_run(context: Context, dag_run_id: str) -> RunStatus:
    """Fail the run and end its job. A round stays open, and the next run on that data takes it up."""
    status = run_status(context, dag_run_id)
    if status.ended:
        raise Conflict(f"{dag_run_id} has ended already.")
    ledger.record_failure(context, dag_run_id, NoriaError(f"{context.actor} stopped the run."))
    _dag_run(context, dag_run_id).fail()
    if status.job:
        queue.cancel(context, status.job.id)
    return run_status(context, dag_run_id)


def close_labelling(context: Context, dag_run_id: str) -> RunStatus:
    """End the run's round with the votes that it has. The run goes on to train."""
    training = ledger.find(context, dag_run_id)
    if not (training and training.round and training.round.closed_at is None):
        raise Conflict(f"{dag_run_id} is not waiting for labels.")
    context.update(training.round, closed_at=now())
    return run_status(context, dag_run_id)


def _dag_run(context: Context, dag_run_id: str) -> DagRun:
    return DagRun(context.settings, qualified(context.workspace, DAG_ID), dag_run_id)


def _refuse_early(context: Context, request: RunRequest) -> None:
    if request.kind and request.kind not in extension_names("kinds"):
        raise Refusal(f'"{request.kind}" is not a kind. Choose from: {", ".join(extension_names("kinds"))}.')
    asked = Needs(**request.model_dump(include=set(Needs.model_fields), exclude_none=True))
    queue.require_fit(context.settings, asked)
    if request.upload:
        inbox.upload_entry(context.folder, request.upload)


def _by_id(context: Context, request: RunRequest) -> RunRequest:
    """Airflow checks `file` and `dataset` against the choices of its form, which may be seconds old."""
    if request.dataset:
        version = get_version(context, request.dataset)
        return request.model_copy(update={"dataset": None, "dataset_version": version.id})
    if request.file:
        upload = inbox.upload_from_inbox(context.folder, request.file)
        return request.model_copy(update={"file": None, "upload": upload})
    return request


def _facts(context: Context, training: Training) -> dict[str, object]:
    if training.scene is None:
        return {}
    data, key = training.ingested or ledger.data_of(training), ledger.job_key(training)
    shard, job = (
        queue.shard_of(context.settings.paths, context.workspace, key),
        queue.latest_status(context, key),
    )
    trained = job is not None and job.state is JobState.SUCCEEDED
    listing = find_listing(context, training.scene.code)
    return {
        "model": qualified(context.workspace, training.scene.code),
        "notes": training.notes,
        "ingested": DataView(
            dataset=data.dataset.code, version=data.number, rows=data.rows, labelled=data.labelled
        ),
        "round": training.round and RoundStatus.of(training.round, context.settings),
        "job": job,
        "progress": shard.progress(),
        "result": TrainingResult.model_validate_json((shard.outputs / "result.json").read_bytes())
        if trained
        else None,
        "version": training.model_version,
        "verdict": training.verdict,
        "listing": listing and view_of(context, listing),
    }

"""Making, starting and stopping trainings. Each is one run of `data_to_market` or `optimise_model`."""

from pydantic import Field

from noria_components.kinds.traits import require_options
from noria_components.training.options import Options
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Training
from noria_core.errors import Conflict, NoriaError
from noria_core.jobs import queue
from noria_core.jobs.admission import require_fit
from noria_core.records import Input
from noria_core.states import AssignmentState, Made, Move
from noria_pipelines.datasets import uploads
from noria_pipelines.datasets.lookup import address_of, get_version
from noria_pipelines.features import joins
from noria_pipelines.kinds import require_kind, traits
from noria_pipelines.migrating.records import stored_request
from noria_pipelines.moves import require_move
from noria_pipelines.runs import ledger, watching
from noria_pipelines.runs.airflow import run_of
from noria_pipelines.runs.ingest import stored_source
from noria_pipelines.runs.records import MAX_BUDGET_S, RunRequest, Terms
from noria_pipelines.runs.sizing import training_request
from noria_pipelines.runs.status import TrainingStatus

_CARRIED_OVER = {"budget", "publish", "rollout", "cpus", "gpus", "memory_mb", *Options.model_fields}


class Again(Input):
    dataset: str | None = Field(None, description="By default the same one, in its latest version.")
    budget: float | None = Field(None, ge=1, le=MAX_BUDGET_S, description="By default, the same.")


@needs(Permission.TRAIN)
def create_training(
    context: Context, request: RunRequest, start: bool = True, dag_run_id: str | None = None
) -> TrainingStatus:
    request.require_one_source()
    _refuse_early(context, request)
    request = _by_id(context, request)
    known = stored_source(context, request) if request.dataset_version else {}
    training = ledger.add(context, dag_run_id or ledger.new_run_id(), request, **known)
    return (start_training if start else watching.training_status)(context, str(training.id))


@needs(Permission.TRAIN)
def train_again(context: Context, reference: str, again: Again) -> TrainingStatus:
    """A new training for the same scene, whose version takes the next number."""
    training = ledger.get(context, reference)
    require_move(training.state, Move.TRAIN_AGAIN)
    if training.made is not Made.TRAINED:
        raise Conflict(f"Training {training.id} searched for no model. Begin a new training for its scene.")
    return create_training(context, request_again(context, training, again))


def request_again(context: Context, training: Training, again: Again) -> RunRequest:
    """An optimised version is trained again as its original was, and an imported one with the defaults."""
    first = ledger.request_of(ledger.original_of(context, training))
    kept = first.model_dump(mode="json", include=_CARRIED_OVER)
    kept["kind"], kept["features"] = ledger.scene_of(training).kind, joins.unpinned(training)
    if again.dataset is None:
        kept |= first.model_dump(include={"time", "series"})
        kept["dataset"] = address_of(context, ledger.data_of(training).dataset)
        kept["drop"] = (training.goal or {}).get("drop") or [""]
    given = again.model_dump(exclude_none=True)
    return RunRequest(**kept | given, name=ledger.scene_of(training).code)


@needs(Permission.TRAIN)
def start_training(context: Context, reference: str) -> TrainingStatus:
    """One that was stopped, or that failed, goes on from where its search was."""
    with context.lock(f"training.{ledger.get(context, reference).id}"):
        training = ledger.get(context, reference)
        require_move(training.state, Move.START)
        conf = _asked(training).model_dump(mode="json", exclude_defaults=True)
        context.update(training, failure=None)
        try:
            run_of(context, training).start(conf)
        except NoriaError as error:
            ledger.record_failure(context, training.dag_run_id, error)
            raise
        ledger.mark_running(context, training, stopped=False)
    _audit(context, "training.started", training)
    return watching.training_status(context, reference)


@needs(Permission.TRAIN)
def stop_training(context: Context, reference: str) -> TrainingStatus:
    """Back to pending, with its slot freed. A round stays open, and the next run on that data takes it up."""
    with context.lock(f"training.{ledger.get(context, reference).id}"):
        status = watching.training_status(context, reference)
        require_move(status.state, Move.STOP)
        training = context.update(ledger.get(context, reference), stopped=True)
        run_of(context, training).fail()
        if job := queue.latest_status(context, ledger.job_key(training)):
            queue.cancel(context, job.id)
    _audit(context, "training.stopped", training)
    return watching.training_status(context, reference)


@needs(Permission.TRAIN)
def close_labelling(context: Context, reference: str) -> TrainingStatus:
    """End the training's assignment with the votes that it has. The run goes on to train."""
    training = ledger.get(context, reference)
    if not (training.assignment and training.assignment.state is AssignmentState.RUNNING):
        raise Conflict(f"Training {training.id} is not waiting for labels.")
    context.update(training.assignment, ending=True)
    _audit(context, "round.closed", training)
    return watching.training_status(context, reference)


def _asked(training: Training) -> Input:
    if training.made is Made.INSTALLED:
        return Terms.among(training.request)
    if training.made is not Made.TRAINED:
        return stored_request(training.made, training.request)
    if training.scene and not training.ingested:
        raise Conflict("The dataset of this training has been deleted.")
    return RunRequest(**training.request)


def _audit(context: Context, action: str, training: Training) -> None:
    context.audit(
        action, training.scene.code if training.scene else training.dag_run_id, training=training.id
    )


def _refuse_early(context: Context, request: RunRequest) -> None:
    if request.kind:
        require_kind(request.kind)
    if request.kind and (request.label or request.given()):
        require_options(traits(request.kind), request, label=request.label)
    joins.resolve(context, request.features)
    require_fit(context, training_request(context, request))
    for upload in filter(None, (request.upload, request.test_upload)):
        uploads.entry_of(context, upload)


def _by_id(context: Context, request: RunRequest) -> RunRequest:
    """Airflow checks `file` and `dataset` against the choices of its form, which may be seconds old."""
    if request.test_file:
        test = uploads.from_inbox(context, request.test_file)
        request = request.model_copy(update={"test_file": None, "test_upload": test})
    if request.dataset:
        version = get_version(context, request.dataset)
        return request.model_copy(update={"dataset": None, "dataset_version": version.id})
    if request.file:
        return request.model_copy(update={"file": None, "upload": uploads.from_inbox(context, request.file)})
    return request

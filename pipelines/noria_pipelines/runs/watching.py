"""Where trainings stand. Airflow is asked only about those that run."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_components.tables.masking import redact
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import now
from noria_core.database.tables import Listing, Scene, Training
from noria_core.errors import NotFound
from noria_core.jobs import queue
from noria_core.names import qualified
from noria_core.paging import Page, Search
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_core.states import ListingState, Made, Move, TrainingState
from noria_pipelines.datasets.lookup import address_of
from noria_pipelines.labelling import reports
from noria_pipelines.market import listings
from noria_pipelines.moves import offered
from noria_pipelines.runs import ledger
from noria_pipelines.runs.airflow import dag_of, run_of, unfinished_runs
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import Failure, Source
from noria_pipelines.runs.status import MIGRATION_STEPS, STEPS, DataView, TrainingStatus, TrainingView
from noria_pipelines.scenes.lookup import get_scene


class TrainingSearch(Search):
    scene: str | None = None
    state: TrainingState | None = None


@needs(Permission.READ)
def list_trainings(context: Context, search: TrainingSearch) -> Page[TrainingView]:
    query = context.select(Training).order_by(Training.id.desc())
    if search.scene:
        query = query.filter_by(scene_id=get_scene(context, search.scene).id)
    if search.state:
        query = query.filter_by(state=search.state)
    if search.q:
        scenes = context.select(Scene).where(search.within(Scene.name, Scene.code))
        query = query.where(Training.scene_id.in_(scenes.with_only_columns(Scene.id)))
    with context.reading() as session:
        return search.of(session, query, lambda row: view_of(session, context, row))


@needs(Permission.READ)
def training_status(context: Context, reference: str) -> TrainingStatus:
    training = ledger.get(context, reference)
    if training.state is TrainingState.TRAINING:
        training, tasks = _catch_up(context, training)
    else:
        tasks = training.steps or {}
    outputs, is_trained = outputs_of(context, training), training.made is Made.TRAINED
    details = ledger.job_shard(context, training).details()
    listing = listings.listing_of(context, training.scene_id)
    sensitive = ledger.sensitive_of(training)
    with context.reading() as session:
        view = view_of(session, context, training)
    return TrainingStatus.model_validate(
        dict(view)
        | {
            "url": run_of(context, training).page if training.started_at else None,
            "steps": {step: tasks.get(step) for step in (STEPS if is_trained else MIGRATION_STEPS)},
            "options": ledger.request_of(training).options(),
            "notes": [note | {"message": redact(note["message"], sensitive)} for note in training.notes],
            "assignment": training.assignment and reports.view_of(context, training.assignment),
            "job": queue.latest_status(context, ledger.job_key(training)),
            "progress": details if is_trained else None,
            "migration": None if is_trained else details,
            "report": outputs.report,
            "result": outputs.result,
            "listing": listing and listings.view_of(context, listing),
        }
    )


def catch_up_all(settings: Settings) -> None:
    """Note the runs that have ended with nobody watching."""
    with transaction(settings, writing=False) as session:
        running = session.scalars(select(Training).filter_by(state=TrainingState.TRAINING)).all()
    unfinished = unfinished_runs(Context(settings, SERVICE_USER)) if running else set()
    for training in running:
        if (qualified(training.workspace, dag_of(training)), training.dag_run_id) not in unfinished:
            _catch_up(Context(settings, SERVICE_USER, training.workspace), training)


def view_of(session: Session, context: Context, training: Training) -> TrainingView:
    scene, data, number = training.scene, training.labelled or training.ingested, training.model_version
    live = select(Listing.id).filter_by(
        scene_id=training.scene_id, live_version=number, state=ListingState.PUBLISHED
    )
    is_live = bool(number and session.scalar(live))
    ruled_out = [Move.PUBLISH, Move.DELETE] if is_live else [] if data else [Move.TRAIN_AGAIN]
    if training.made is not Made.TRAINED:
        ruled_out.append(Move.TRAIN_AGAIN)
    elif training.scene and not data:
        ruled_out.append(Move.START)
    failure = training.failure if training.state is TrainingState.FAILED or not training.started_at else None
    return TrainingView.model_validate(
        {name: getattr(training, name) for name in TrainingView.FROM_ROW}
        | {
            "moves": offered(
                context, training.state, but=ruled_out if number else [*ruled_out, Move.PUBLISH]
            ),
            "scene": scene and scene.code,
            "scene_name": scene and scene.name,
            "model": scene and qualified(context.workspace, scene.code),
            "data": data
            and DataView(
                dataset=address_of(context, data.dataset),
                version=data.number,
                rows=data.rows,
                labelled=data.labelled,
            ),
            "searched": _done(context, training) if training.state is TrainingState.TRAINING else None,
            "source": _source(session, training),
            "version": number,
            "live": is_live,
            "failure": failure
            and failure | {"message": redact(failure["message"], ledger.sensitive_of(training))},
        }
    )


def _done(context: Context, training: Training) -> float | None:
    progress = ledger.job_shard(context, training).details()
    return min(1, progress["elapsed_s"] / progress["budget_s"]) if progress else None


def _source(session: Session, training: Training) -> Source | None:
    """Its scene may have another code by now."""
    if not (training.source_id and (source := session.get(Training, training.source_id))):
        return Source(**training.source) if training.source else None
    return Source(model=ledger.scene_of(source).code, version=source.model_version, training=source.id)


def _catch_up(context: Context, training: Training) -> tuple[Training, dict[str, str | None]]:
    run = run_of(context, training)
    try:
        # The run's state is read first, so that once it says "ended", everything else is final.
        state, tasks = run.state(), run.task_states()
    except NotFound:
        state, tasks = "failed", {}
    return note_run(context, training.id, state, tasks)


def note_run(
    context: Context, training_id: int, state: str, tasks: dict[str, str | None]
) -> tuple[Training, dict[str, str | None]]:
    """What the states of its run and of its tasks in Airflow make of a training that runs."""
    training = context.get(Training, training_id)
    if state not in ("success", "failed"):
        return training, tasks
    ended: dict[str, object] = {"state": TrainingState.TRAINED, "failure": None}
    # Stopping skips the later steps, and Airflow's scheduler may take that for a success.
    if training.stopped and (state == "failed" or training.verdict is None):
        ended, tasks = (
            {"state": TrainingState.PENDING, "failure": None},
            {k: v for k, v in tasks.items() if v == "success"},
        )
    elif state == "failed" or training.model_version is None:
        ended = {
            "state": TrainingState.FAILED,
            "failure": training.failure or _unexplained(tasks).model_dump(),
        }
    return context.update(training, steps=tasks, ended_at=now(), **ended), tasks


def _unexplained(tasks: dict[str, str | None]) -> Failure:
    message = "The run failed in Airflow. Its logs there say why."
    if step := next((name for name, state in tasks.items() if state == "failed"), None):
        message = (
            f'The step "{step}" failed without a reason, as when it is killed, the disk is full or the '
            "database is away. See its log in Airflow, and start the training again."
        )
    return Failure(message=message, refused=False)

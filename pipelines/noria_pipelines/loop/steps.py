"""What a cycle does in each state. A step that has nothing to do yet returns, and is asked again."""

from collections.abc import Callable

from noria_core.context import Context
from noria_core.database.tables import Cycle, DatasetVersion, Training
from noria_core.database.tables.gating import RolloutState
from noria_core.database.tables.loops import CycleState, Trigger
from noria_core.errors import Conflict
from noria_core.states import AssignmentState, TrainingState
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import version_by_id
from noria_pipelines.gating.rollouts import rollout_of
from noria_pipelines.labelling.assignments import start_assignment
from noria_pipelines.loop.cycles import live_training, move, require_retrainable
from noria_pipelines.loop.records import Gathered, LoopSettings
from noria_pipelines.loop.waking import has_news, last_learned
from noria_pipelines.models.versions import versions_of
from noria_pipelines.runs import control, ledger
from noria_pipelines.runs.records import RunRequest, Verdict
from noria_pipelines.runs.watching import training_status

_ROLLOUT_ENDS = {
    RolloutState.ROLLED_BACK: CycleState.ROLLED_BACK,
    RolloutState.REJECTED: CycleState.NOT_PROMOTED,
    RolloutState.ENDED: CycleState.STOPPED,
}
_NOTHING_NEW = (
    "There is nothing new to learn from: no new dataset version, no new truth and no new label. "
    "Send the truth for logged calls, or have some labelled."
)


def gather(context: Context, cycle: Cycle, settings: LoopSettings) -> None:
    found = _gather(context, cycle.id, settings)
    if (cycle := context.get(Cycle, cycle.id)).assignment_id:
        reason = f"Assignment {cycle.assignment_id} asks people to label the most useful logged inputs."
        move(context, cycle, CycleState.LABELLING, reason, **found.model_dump())
    else:
        _retrain(context, cycle, settings, found)


def await_labels(context: Context, cycle: Cycle, settings: LoopSettings) -> None:
    assignment = cycle.assignment
    if assignment is None or assignment.state is AssignmentState.FINISHED:
        # Truth has come in meanwhile.
        _retrain(context, cycle, settings, _gather(context, cycle.id, settings))
    elif assignment.dag_run_id is None:
        start_assignment(context, assignment.id)
    elif assignment.state is AssignmentState.PENDING:
        raise Conflict(f"Assignment {assignment.id} has stopped.\n{assignment.failure}")


def await_training(context: Context, cycle: Cycle, settings: LoopSettings) -> None:
    training = cycle.training
    if training is None or (training.stopped and training.state is TrainingState.PENDING):
        move(context, cycle, CycleState.STOPPED, "Its training was stopped or deleted.")
    elif training.state is TrainingState.PENDING:
        control.start_training(context, str(training.id))
    elif training.state is TrainingState.FAILED:
        failure = training_status(context, str(training.id)).failure
        raise Conflict(f"Training {training.id} failed.\n{failure.message if failure else ''}")
    elif training.state is TrainingState.TRAINED:
        if (verdict := Verdict.model_validate(training.verdict)).promoted:
            move(
                context,
                cycle,
                CycleState.ROLLING_OUT,
                f"Version {training.model_version} has passed the gate.",
            )
        else:
            move(context, cycle, CycleState.NOT_PROMOTED, verdict.reason)


def await_rollout(context: Context, cycle: Cycle, settings: LoopSettings) -> None:
    if cycle.training is None:
        move(context, cycle, CycleState.STOPPED, "Its version was deleted.")
    elif not (rollout := rollout_of(context, cycle.training)):
        move(context, cycle, CycleState.PROMOTED, "It is published. A download has no stages.")
    elif rollout.ended_at and rollout.state is RolloutState.DONE:
        move(context, cycle, CycleState.PROMOTED, f"Version {rollout.version} is the champion.")
    elif rollout.ended_at:
        move(context, cycle, _ROLLOUT_ENDS[rollout.state], rollout.reason)


STEPS: dict[CycleState, Callable[[Context, Cycle, LoopSettings], None]] = {
    CycleState.GATHERING: gather,
    CycleState.LABELLING: await_labels,
    CycleState.TRAINING: await_training,
    CycleState.ROLLING_OUT: await_rollout,
}


@apart
def _gather(context: Context, cycle_id: int, settings: LoopSettings) -> Gathered:
    from noria_pipelines.loop.gathering import gather

    cycle = context.get(Cycle, cycle_id)
    return gather(context, cycle, _live(context, cycle), settings)


def _retrain(context: Context, cycle: Cycle, settings: LoopSettings, found: Gathered) -> None:
    version, live = version_by_id(context, found.data), _live(context, cycle)
    # An earlier try may have made the training, and been cut off before it noted that.
    run_id = f"run_{cycle.created_at:%Y%m%d_%H%M%S}_cycle{cycle.id}"
    made = ledger.find(context, run_id)
    if not (made or cycle.trigger is Trigger.PERSON or found.with_truth or _is_new(context, cycle, version)):
        move(context, cycle, CycleState.SKIPPED, _NOTHING_NEW, **found.model_dump())
        return
    last = context.first(versions_of(context, cycle.scene_id)) or live
    request = control.request_again(context, live, control.Again(budget=settings.budget))
    changes: dict[str, object] = {
        "dataset": None,
        "dataset_version": version.id,
        "search_from": last.model_version,
        "publish": True,
        "rollout": True,
        "drop": tuple(dict.fromkeys((*request.drop, *found.unsent))),
    }
    request = RunRequest(**request.model_dump() | changes)
    training = made or control.create_training(context, request, start=False, dag_run_id=run_id)
    cycle = context.update(cycle, training_id=training.id)
    reason = f"Training {cycle.training_id} learns from version {version.number} of the dataset."
    move(context, cycle, CycleState.TRAINING, reason, **found.model_dump(), search_from=last.model_version)


def _is_new(context: Context, cycle: Cycle, version: DatasetVersion) -> bool:
    """Rows that the loop has added count only once they have labels."""
    learned = last_learned(context, cycle.scene_id, version.dataset_id)
    return not learned or learned.labelled != version.labelled or has_news(context, learned)


def _live(context: Context, cycle: Cycle) -> Training:
    if not (live := live_training(context, cycle.scene_id)):
        raise Conflict("The scene has no live version to retrain. Publish one.")
    require_retrainable(context, live)
    if not live.ingested:
        raise Conflict("The live version's dataset has been deleted. Train a version on another by hand.")
    return live

"""The rows behind a loop. Each move of a cycle is a stored decision."""

from datetime import datetime, timedelta

from filelock import FileLock

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Cycle, Decision, Loop, Scene, Training
from noria_core.database.tables.gating import DecisionKind
from noria_core.database.tables.loops import CycleState, Trigger
from noria_core.errors import Conflict
from noria_core.states import ListingState
from noria_pipelines.gating.decisions import decision
from noria_pipelines.loop.records import ALARMS, MOVES, CycleView, LoopSettings
from noria_pipelines.market.listings import listing_of
from noria_pipelines.models.versions import versions_of
from noria_pipelines.monitoring.alerts import alert
from noria_pipelines.runs import ledger

# These need a person, or leave a stale model live. A rollout sends its own alerts.
_ALERTED = (CycleState.ASKING, CycleState.LABELLING, CycleState.NOT_PROMOTED, CycleState.FAILED)


def loop_lock(context: Context, scene_id: int) -> FileLock:
    return context.lock(f"loop.{scene_id}")


def find_loop(context: Context, scene_id: int) -> Loop | None:
    return context.first(context.select(Loop).filter_by(scene_id=scene_id))


def last_cycle(context: Context, scene_id: int) -> Cycle | None:
    return context.first(context.select(Cycle).filter_by(scene_id=scene_id).order_by(Cycle.id.desc()))


def live_training(context: Context, scene_id: int) -> Training | None:
    listing = listing_of(context, scene_id)
    if not (listing and listing.state is ListingState.PUBLISHED):
        return None
    return context.first(versions_of(context, scene_id).filter_by(model_version=listing.live_version))


def require_retrainable(context: Context, live: Training) -> None:
    if ledger.is_bare(context, live):
        raise Conflict(
            "A loop retrains on the live version's dataset, and that version came without labelled data. "
            "Import it with a dataset, or train a version."
        )


def resting_until(loop: Loop, last: Cycle | None) -> datetime | None:
    if not (last and last.ended_at):
        return None
    until = last.ended_at + timedelta(hours=LoopSettings(**loop.settings).cool_down_hours)
    return until if until > now() else None


def open_cycle(context: Context, loop: Loop, trigger: Trigger, state: CycleState, reason: str) -> Cycle:
    place = {"workspace": context.workspace, "scene_id": loop.scene_id}
    with context.writing() as session:
        session.add(cycle := Cycle(**place, trigger=trigger, state=state, reason=reason))
        session.get_one(Loop, loop.id).woken_by = None
        session.flush()
        session.add(_decision(context, cycle, {"trigger": trigger}))
    return _alerted(context, context.get(Cycle, cycle.id))


def move(context: Context, cycle: Cycle, state: CycleState, reason: str, **evidence: object) -> Cycle:
    """The caller holds the loop's lock."""
    if state not in MOVES.get(cycle.state, ()):
        raise Conflict(f'Cycle {cycle.id} cannot go from "{cycle.state}" to "{state}".')
    with context.writing() as session:
        stored = session.get_one(Cycle, cycle.id)
        stored.state, stored.reason, stored.failures, stored.retry_at = state, reason, 0, None
        stored.ended_at = None if state in MOVES else now()
        session.add(_decision(context, stored, evidence))
    return _alerted(context, context.get(Cycle, cycle.id))


def view_of(cycle: Cycle) -> CycleView:
    same = ("id", "trigger", "state", "reason", "created_at", "ended_at")
    return CycleView(
        **{name: getattr(cycle, name) for name in same},
        assignment=cycle.assignment_id,
        training=cycle.training_id,
        version=cycle.training.model_version if cycle.training else None,
    )


def _decision(context: Context, cycle: Cycle, evidence: dict[str, object]) -> Decision:
    version, evidence = view_of(cycle).version, {"cycle": cycle.id} | evidence
    return decision(context, cycle.scene_id, DecisionKind.LOOP, cycle.state, cycle.reason, evidence, version)


def _alerted(context: Context, cycle: Cycle) -> Cycle:
    if cycle.state in _ALERTED or (cycle.state is CycleState.SKIPPED and cycle.trigger in ALARMS):
        title = f"Cycle {cycle.id} of the loop: {cycle.state}"
        # Later lines may quote cells.
        alert(context, context.get(Scene, cycle.scene_id), title, cycle.reason.partition("\n")[0], "loop")
    return cycle

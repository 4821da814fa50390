"""The portal's chore: it begins the cycles that are due, and moves the others on.

All that it knows is in the database, so after a restart it goes on from there.
"""

import logging
from datetime import timedelta

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import Cycle, Loop, Rollout, Training
from noria_core.database.tables.loops import CycleState, Trigger
from noria_core.errors import NoriaError, Refusal
from noria_core.settings import Settings
from noria_core.states import TrainingState
from noria_pipelines.loop import cycles, waking
from noria_pipelines.loop.records import ACTOR, LoopSettings, Mode
from noria_pipelines.loop.steps import STEPS
from noria_pipelines.monitoring.alarms import open_alarms

MOST_FAILURES = 6
_FIRST_RETRY = timedelta(seconds=10)
_TROUBLE = "\nIts last step failed, and will be tried again. "
# An alarm that a cycle did not end would otherwise start the next at once, if there is no cool-down.
_SAME_ALARM = timedelta(hours=1)
_WOKEN = {
    Trigger.DATA: "The dataset has a new version.",
    Trigger.TIMETABLE: "Its time has come.",
    Trigger.PERSON: "Its DAG was started by hand.",
}

log = logging.getLogger(__name__)


def turn_loops(settings: Settings) -> None:
    is_on = Loop.settings["mode"].as_string() != Mode.OFF.value
    has_cycle = Loop.scene_id.in_(select(Cycle.scene_id).filter_by(ended_at=None))
    query = select(Loop.workspace, Loop.scene_id).where(is_on | has_cycle).order_by(Loop.id)
    with transaction(settings, writing=False) as session:
        loops = session.execute(query).all()
    announced: set[int] = set()
    for workspace, scene_id in loops:
        context = Context(settings, ACTOR, workspace)
        try:
            with cycles.loop_lock(context, scene_id):
                _turn(context, scene_id, announced)
        except NoriaError as error:
            log.warning("The loop of scene %d: %s", scene_id, error)
        except Exception:
            log.exception("The loop of scene %d failed to turn, and will be tried again.", scene_id)


def _turn(context: Context, scene_id: int, announced: set[int]) -> None:
    if not (loop := cycles.find_loop(context, scene_id)):
        return
    settings, last = LoopSettings(**loop.settings), cycles.last_cycle(context, scene_id)
    if loop.woken_by is Trigger.DATA and _has_learned(context, loop):
        loop = context.update(loop, woken_by=None)
    if last and not last.ended_at:
        _step(context, last, settings)
    elif settings.mode is not Mode.OFF and (due := _due(context, loop, last)):
        state = CycleState.ASKING if settings.mode is Mode.ASK else CycleState.GATHERING
        cycles.open_cycle(context, loop, due[0], state, due[1])
    if settings.mode is not Mode.OFF:
        waking.announce(context, waking.follow_dataset(context, loop), announced)


def _due(context: Context, loop: Loop, last: Cycle | None) -> tuple[Trigger, str] | None:
    if cycles.resting_until(loop, last):
        return None
    ended = last.ended_at if last else None
    causes = [
        (Trigger(alarm.kind), alarm.reason)
        for alarm in open_alarms(context, loop.scene_id)
        if alarm.kind in LoopSettings(**loop.settings).on
        if not ended or alarm.created_at > ended or now() > ended + _SAME_ALARM
    ]
    causes += [(loop.woken_by, _WOKEN[loop.woken_by])] if loop.woken_by else []
    return causes[0] if causes and _is_free(context, loop.scene_id) else None


def _has_learned(context: Context, loop: Loop) -> bool:
    """Another cycle, or the run that brought the data, may have trained on it since."""
    learned = waking.last_learned(context, loop.scene_id, loop.dataset_id)
    return learned is not None and not waking.has_news(context, learned)


def _is_free(context: Context, scene_id: int) -> bool:
    """A cycle waits for someone's own training or rollout, which may make it needless."""
    training = context.select(Training).filter_by(scene_id=scene_id, state=TrainingState.TRAINING)
    rollout = context.select(Rollout).filter_by(scene_id=scene_id, ended_at=None)
    is_busy = context.first(training) or context.first(rollout)
    return not is_busy and cycles.live_training(context, scene_id) is not None


def _step(context: Context, cycle: Cycle, settings: LoopSettings) -> None:
    """A refusal would only come again. Anything else may be a service that is restarting."""
    if cycle.state not in STEPS or (cycle.retry_at and cycle.retry_at > now()):
        return
    try:
        STEPS[cycle.state](context, cycle, settings)
    except Exception as error:
        cycle, cause = context.get(Cycle, cycle.id), str(error)
        if not isinstance(error, NoriaError):
            log.exception("A step of cycle %d failed.", cycle.id)
            cause = f"A step failed with {type(error).__name__}. See `noria logs portal`."
        if isinstance(error, Refusal) or cycle.failures + 1 >= MOST_FAILURES:
            cycles.move(context, cycle, CycleState.FAILED, cause)
        else:
            retry_at = now() + _FIRST_RETRY * 3**cycle.failures
            reason = f"{cycle.reason.partition(_TROUBLE)[0]}{_TROUBLE}{cause}"
            context.update(cycle, failures=cycle.failures + 1, retry_at=retry_at, reason=reason)
    else:
        if cycle.failures:
            reason = context.get(Cycle, cycle.id).reason.partition(_TROUBLE)[0]
            context.update(cycle, failures=0, retry_at=None, reason=reason)

"""Setting a scene's loop, and starting and stopping its cycles by hand."""

from contextlib import suppress

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Cycle, Loop, Scene
from noria_core.database.tables.loops import CycleState, Trigger
from noria_core.errors import Conflict
from noria_core.paging import Page, Paging
from noria_pipelines.datasets.lookup import address_of
from noria_pipelines.labelling.assignments import finish_assignment
from noria_pipelines.loop import cycles, waking
from noria_pipelines.loop.records import ALARMS, CycleView, LoopSettings, LoopView, Mode
from noria_pipelines.loop.roster import dag_code
from noria_pipelines.monitoring import monitors
from noria_pipelines.monitoring.records import Watch
from noria_pipelines.predictions.switch import ensure_logging
from noria_pipelines.runs.airflow import dag_page
from noria_pipelines.runs.control import stop_training
from noria_pipelines.scenes.lookup import get_scene

# What becomes of a cycle that asks, when its loop no longer does.
_ANSWERS = {
    Mode.OFF: (CycleState.STOPPED, "The loop was switched off."),
    Mode.AUTOMATIC: (CycleState.GATHERING, "The loop was made automatic."),
}


@needs(Permission.READ)
def describe_loop(context: Context, name: str) -> LoopView:
    scene_id = get_scene(context, name).id
    loop, last = cycles.find_loop(context, scene_id), cycles.last_cycle(context, scene_id)
    return LoopView(
        settings=LoopSettings(**loop.settings) if loop else LoopSettings(),
        dataset=address_of(context, loop.dataset) if loop and loop.dataset else None,
        cycle=cycles.view_of(last) if last else None,
        woken_by=loop.woken_by if loop else None,
        resting_until=cycles.resting_until(loop, last) if loop else None,
        url=dag_page(context, dag_code(scene_id)) if loop and waking.waking_of(loop) else None,
    )


@needs(Permission.READ)
def list_cycles(context: Context, name: str, paging: Paging) -> Page[CycleView]:
    query = context.select(Cycle).filter_by(scene_id=get_scene(context, name).id).order_by(Cycle.id.desc())
    with context.reading() as session:
        return paging.of(session, query, cycles.view_of)


@needs(Permission.PUBLISH)
def change_loop(context: Context, name: str, change: LoopSettings) -> LoopView:
    """Only the fields that were given change. A cycle that has begun goes on, even if the loop is off."""
    scene = get_scene(context, name)
    with cycles.loop_lock(context, scene.id):
        loop = cycles.find_loop(context, scene.id)
        before = LoopSettings(**loop.settings) if loop else LoopSettings()
        after = before.model_copy(update=change.model_dump(exclude_unset=True))
        if after.mode is not Mode.OFF:
            _prepare(context, scene, after)
        loop = loop or context.add(Loop(scene_id=scene.id, settings={}, since=now()))
        if Mode.OFF in (before.mode, after.mode):
            context.update(loop, woken_by=None, dataset_id=None)
        since = now() if before.mode is Mode.OFF or before.cron != after.cron else loop.since
        waking.follow_dataset(
            context, context.update(loop, settings=after.model_dump(mode="json"), since=since)
        )
        last = cycles.last_cycle(context, scene.id)
        if last and last.state is CycleState.ASKING and after.mode in _ANSWERS:
            cycles.move(context, last, *_ANSWERS[after.mode])
    waking.tell_airflow(context)
    context.audit("loop.changed", scene.code, **change.model_dump(mode="json", exclude_unset=True))
    return describe_loop(context, name)


@needs(Permission.PUBLISH)
def start_cycle(context: Context, name: str) -> CycleView:
    """Say yes to the cycle that asks, or begin one now, whatever is left of the cool-down."""
    scene, reason = get_scene(context, name), f"{context.actor} started it."
    with cycles.loop_lock(context, scene.id):
        loop, last = cycles.find_loop(context, scene.id), cycles.last_cycle(context, scene.id)
        if last and last.state is CycleState.ASKING:
            cycle = cycles.move(context, last, CycleState.GATHERING, reason)
        elif last and not last.ended_at:
            raise Conflict(f"Cycle {last.id} has not ended, and a scene has one at a time.")
        elif not loop or LoopSettings(**loop.settings).mode is Mode.OFF:
            raise Conflict("The loop is off. Set it to ask or automatic first.")
        else:
            cycle = cycles.open_cycle(context, loop, Trigger.PERSON, CycleState.GATHERING, reason)
    context.audit("cycle.started", scene.code, cycle=cycle.id)
    return cycles.view_of(cycle)


@needs(Permission.PUBLISH)
def stop_cycle(context: Context, name: str) -> CycleView:
    """Say no to the cycle that asks, or end the one under way. Rows and labels that it has added stay."""
    scene = get_scene(context, name)
    with cycles.loop_lock(context, scene.id):
        cycle = cycles.last_cycle(context, scene.id)
        if not cycle or cycle.ended_at:
            raise Conflict("No cycle is under way.")
        if cycle.state is CycleState.ROLLING_OUT or (cycle.training and cycle.training.verdict):
            raise Conflict("The cycle's version has been to the gate. Stop its rollout there.")
        # Either may have ended a moment ago, or not have begun.
        with suppress(Conflict):
            if cycle.training_id:
                stop_training(context, str(cycle.training_id))
            elif cycle.assignment_id:
                finish_assignment(context, cycle.assignment_id)
        cycle = cycles.move(context, cycle, CycleState.STOPPED, f"{context.actor} stopped it.")
    context.audit("cycle.stopped", scene.code, cycle=cycle.id)
    return cycles.view_of(cycle)


def _prepare(context: Context, scene: Scene, settings: LoopSettings) -> None:
    if not (live := cycles.live_training(context, scene.id)):
        raise Conflict(f'A loop retrains the live version, and "{scene.code}" has none. Publish one first.')
    cycles.require_retrainable(context, live)
    ensure_logging(context, scene.code)
    if set(settings.on) & set(ALARMS) and not monitors.monitor_of(context, scene.id):
        monitors.start_monitor(context, scene.code, Watch())

"""Airflow wakes a loop: its dataset is an Asset there, and its timetable a schedule."""

from contextlib import suppress

from sqlalchemy import func, select

from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Loop
from noria_core.database.tables.loops import Trigger
from noria_core.errors import NoriaError
from noria_pipelines.loop.cycles import find_loop, live_training, loop_lock
from noria_pipelines.loop.records import ACTOR, LoopSettings, Mode
from noria_pipelines.loop.roster import Waking, asset_uri, dag_code, read_roster, write_roster
from noria_pipelines.models.versions import versions_of
from noria_pipelines.runs import airflow


def waking_of(loop: Loop) -> Waking | None:
    """None if the loop needs no DAG."""
    settings, dataset = LoopSettings(**loop.settings), loop.dataset
    asset = asset_uri(dataset.workspace, dataset.code) if dataset and Trigger.DATA in settings.on else None
    if settings.mode is Mode.OFF or not (asset or settings.cron):
        return None
    times = settings.model_dump(include={"cron", "timezone"})
    return Waking(scene=loop.scene_id, asset=asset, since=loop.since, **times)


def tell_airflow(context: Context) -> None:
    with context.lock("loops"):
        before = read_roster(context.folder)
        loops = context.all(context.select(Loop).order_by(Loop.id))
        roster = [one for one in map(waking_of, loops) if one]
        if roster == list(before):
            return
        write_roster(context.folder, roster)
    # Airflow would find out by itself, only later.
    with suppress(NoriaError):
        for scene_id in {one.scene for one in before} - {one.scene for one in roster}:
            airflow.delete_dag(context, dag_code(scene_id))


def follow_dataset(context: Context, loop: Loop) -> Loop:
    """The live version may have learned from another dataset. Versions that are there already are no news."""
    live = live_training(context, loop.scene_id)
    dataset_id = live.ingested.dataset_id if live and live.ingested else loop.dataset_id
    if dataset_id != loop.dataset_id:
        loop = context.update(loop, dataset_id=dataset_id, announced=newest_outside(context, dataset_id))
        tell_airflow(context)
    return loop


def newest_outside(context: Context, dataset_id: int | None) -> int:
    """The id of the dataset's last version that no loop made, or 0. So loops never set each other off."""
    query = select(func.max(DatasetVersion.id)).filter_by(dataset_id=dataset_id)
    with context.reading() as session:
        return session.scalar(query.where(DatasetVersion.created_by != ACTOR)) or 0


def last_learned(context: Context, scene_id: int, dataset_id: int | None) -> DatasetVersion | None:
    """What the scene's newest version has learned from, if that is this dataset."""
    last = context.first(versions_of(context, scene_id))
    learned = (last.labelled or last.ingested) if last else None
    return learned if learned and learned.dataset_id == dataset_id else None


def has_news(context: Context, learned: DatasetVersion) -> bool:
    return newest_outside(context, learned.dataset_id) > learned.id


def announce(context: Context, loop: Loop, sent: set[int]) -> None:
    """Send an Asset event for a new version, once the loop's DAG listens. `sent` spares a second one."""
    waking, newest = waking_of(loop), newest_outside(context, loop.dataset_id)
    if newest <= loop.announced:
        return
    if waking and waking.asset:
        if not (asset := airflow.asset_for(context, dag_code(loop.scene_id), waking.asset)):
            return
        if newest not in sent:
            airflow.add_asset_event(context, asset, {"dataset_version": newest})
            sent.add(newest)
    context.update(loop, announced=newest)


def wake(context: Context, scene_id: int, trigger: str) -> bool:
    """The one step of a loop's DAG. False if the loop has been switched off meanwhile."""
    with loop_lock(context, scene_id):
        if not ((loop := find_loop(context, scene_id)) and waking_of(loop)):
            return False
        context.update(loop, woken_by=Trigger(trigger))
    return True

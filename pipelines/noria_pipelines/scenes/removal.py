"""Deleting a scene. The market goes first and the rows last, so a try that fails can be made again."""

import shutil
from contextlib import suppress

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Relay, Scene, SceneAlias, Training, Usage
from noria_core.errors import Conflict
from noria_core.gateway.log.store import logs_folder
from noria_core.states import TrainingState
from noria_pipelines.batches import timetables
from noria_pipelines.loop import waking
from noria_pipelines.market.publishing import remove_listing
from noria_pipelines.models.removal import drop_trainings
from noria_pipelines.monitoring.monitors import tell_airflow
from noria_pipelines.registry import upkeep
from noria_pipelines.runs import control
from noria_pipelines.scenes.lookup import get_scene, scene_lock
from noria_pipelines.sources.lookup import require_no_relays


@needs(Permission.DELETE)
def delete_scene(context: Context, name: str) -> None:
    """Its datasets stay."""
    scene = get_scene(context, name)
    require_no_relays(context, scene.code, Relay.scene_id == scene.id)
    trainings = context.select(Training).filter_by(scene_id=scene.id)
    for training in context.all(trainings.filter_by(state=TrainingState.TRAINING)):
        # It may have ended a moment ago.
        with suppress(Conflict):
            control.stop_training(context, str(training.id))
    with scene_lock(context, scene.id):
        scene, doomed = context.get(Scene, scene.id), context.all(trainings)
        remove_listing(context, scene)
        timetables.drop_all_of(context, scene)
        if any(training.started_at or training.mlflow_run_id for training in doomed):
            upkeep.delete_model(context, scene.code)
        drop_trainings(context, doomed)
        with context.writing() as session:
            for table in (Usage, SceneAlias):
                session.execute(delete(table).filter_by(scene_id=scene.id))
            session.execute(delete(Scene).filter_by(id=scene.id))
    tell_airflow(context)
    waking.tell_airflow(context)
    shutil.rmtree(logs_folder(context.settings.paths) / str(scene.id), ignore_errors=True)
    context.audit("scene.deleted", scene.code, trainings=len(doomed))

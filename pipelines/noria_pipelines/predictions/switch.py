"""Whether a model's calls are logged, and for how long they are kept."""

import math
import shutil

from sqlalchemy import select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import Scene, Training
from noria_core.errors import Refusal
from noria_core.gateway.log.records import OFF, Logging
from noria_core.gateway.log.store import logs_folder, opened
from noria_core.settings import Settings
from noria_core.states import Made
from noria_pipelines.market.gateway import logging_of, refresh_gateway
from noria_pipelines.market.listings import listing_of
from noria_pipelines.predictions.reading import flush_log, log_of
from noria_pipelines.scenes.lookup import get_scene
from noria_pipelines.shelves.confinement import is_for_faces


@needs(Permission.PUBLISH)
def set_logging(context: Context, name: str, logging: Logging) -> Logging:
    """The scene need not be published yet. Switching off keeps what is logged, until its days are over."""
    scene = get_scene(context, name)
    if _keeps_more(logging, before := logging_of(scene)) and _reads_faces(context, scene):
        context.require(Permission.PEOPLE)
    if logging != before:
        context.update(scene, logging=logging.model_dump(mode="json"))
        context.audit("predictions.logging-set", scene.code, **logging.model_dump(mode="json"))
    refresh_gateway(context.settings)
    return logging


@needs(Permission.PUBLISH)
def ensure_logging(context: Context, name: str) -> None:
    """A log that is off begins to take every call."""
    scene = get_scene(context, name)
    if (logging := logging_of(scene)).sample:
        return
    if _reads_faces(context, scene):
        raise Refusal(
            "This needs the prediction log, which would keep people's faces. An admin can switch it on."
        )
    set_logging(context, name, logging.model_copy(update={"sample": 1.0}))


@needs(Permission.DELETE)
def clear_log(context: Context, name: str) -> None:
    """Rows that have gone into a dataset stay there."""
    scene = get_scene(context, name)
    flush_log(context.settings)
    with log_of(context, scene.id) as log:
        log.drop(math.inf, 0)
    context.audit("predictions.cleared", scene.code)


def prune_logs(settings: Settings) -> None:
    """The gateway prunes as it writes. This is for a log that is idle or off, or whose scene is gone."""
    folders = list(logs_folder(settings.paths).glob("[0-9]*"))
    with transaction(settings, writing=False) as session:
        scenes = {str(scene.id): scene for scene in session.scalars(select(Scene))}
    for folder in folders:
        if scene := scenes.get(folder.name):
            with opened(settings.paths, scene.id) as log:
                log.prune(logging_of(scene))
        else:
            shutil.rmtree(folder, ignore_errors=True)


def _keeps_more(logging: Logging, before: Logging) -> bool:
    """Whoever switches it off may leave the days at their default."""
    most_days = before.days if logging.sample else max(before.days, OFF.days)
    return logging.sample > before.sample or logging.days > most_days


def _reads_faces(context: Context, scene: Scene) -> bool:
    """One that waits for approval has no listing yet."""
    if listing := listing_of(context, scene.id):
        return is_for_faces(context, listing)
    from noria_components.capabilities.registry import card_named

    installed = context.first(context.select(Training).filter_by(scene_id=scene.id, made=Made.INSTALLED))
    return bool(installed and card_named(installed.request["capability"]).group == "face")

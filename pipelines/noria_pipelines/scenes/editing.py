"""Making and changing scenes."""

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Scene, SceneAlias, Training
from noria_core.errors import Conflict
from noria_core.names import code_of, require_code
from noria_pipelines.kinds import require_kind
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.registry import upkeep
from noria_pipelines.scenes.catalogue import describe_scene
from noria_pipelines.scenes.lookup import find_scene, get_scene, scene_lock
from noria_pipelines.scenes.records import NewScene, SceneChange, SceneDetail


@needs(Permission.EDIT)
def create_scene(context: Context, new: NewScene) -> SceneDetail:
    require_kind(new.kind)
    code = require_code(new.code) if new.code else code_of(new.name)
    with context.lock("scene-codes"):
        _require_free(context, code)
        _add(context, Scene(code=code, name=new.name, kind=new.kind, description=new.description))
    return describe_scene(context, code)


def scene_for(context: Context, name: str, kind: str, title: str = "", description: str = "") -> Scene:
    """The scene that a run names, made if there is none."""
    with context.lock("scene-codes"):
        scene = find_scene(context, name) or _add(
            context, Scene(code=code_of(name), name=title or name, kind=kind, description=description)
        )
    if scene.kind != kind:
        raise Conflict(f'The scene "{scene.code}" is of the kind {scene.kind}, and this is for {kind}.')
    return scene


@needs(Permission.EDIT)
def change_scene(context: Context, name: str, change: SceneChange) -> SceneDetail:
    scene, values = get_scene(context, name), change.model_dump(exclude_none=True)
    with scene_lock(context, scene.id), context.lock("scene-codes"):
        scene = context.get(Scene, scene.id)
        if change.code is not None and change.code != scene.code:
            _recode(context, scene, require_code(change.code))
        changed = context.update(scene, **values)
    context.audit("scene.changed", scene.code, **values)
    return describe_scene(context, changed.code)


def _recode(context: Context, scene: Scene, code: str) -> None:
    _require_free(context, code, but=scene.id)
    in_mlflow = Training.started_at.is_not(None) | Training.mlflow_run_id.is_not(None)
    if context.first(context.select(Training).filter_by(scene_id=scene.id).where(in_mlflow)):
        upkeep.rename_model(context, scene.code, code)
    with context.writing() as session:
        session.execute(delete(SceneAlias).filter_by(scene_id=scene.id, code=code))
        session.add(SceneAlias(workspace=context.workspace, scene_id=scene.id, code=scene.code))
        session.get_one(Scene, scene.id).code = code
    refresh_gateway(context.settings)


def _add(context: Context, scene: Scene) -> Scene:
    scene.created_by = context.actor
    scene = context.add(scene)
    context.audit("scene.created", scene.code, kind=scene.kind)
    return scene


def _require_free(context: Context, code: str, but: int | None = None) -> None:
    if (taken := find_scene(context, code)) and taken.id != but:
        raise Conflict(f'The code "{code}" leads to the scene "{taken.name}" already. Choose another.')

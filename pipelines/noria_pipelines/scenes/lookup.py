"""Finding a scene by its code, or by one that it had before."""

from filelock import FileLock
from sqlalchemy import select

from noria_core.context import Context
from noria_core.database.tables import Scene, SceneAlias
from noria_core.errors import NotFound
from noria_core.names import code_of


def find_scene(context: Context, name: str) -> Scene | None:
    code = code_of(name)
    earlier = select(SceneAlias.scene_id).filter_by(workspace=context.workspace, code=code)
    by_code = context.select(Scene).filter_by(code=code)
    return context.first(by_code) or context.first(context.select(Scene).where(Scene.id.in_(earlier)))


def get_scene(context: Context, name: str) -> Scene:
    if scene := find_scene(context, name):
        return scene
    raise NotFound(f'There is no scene "{name}" in this workspace.')


def scene_lock(context: Context, scene_id: int | None) -> FileLock:
    """Held while the scene changes in MLflow or on the market. Read its code only once it is held."""
    return context.lock(f"scene.{scene_id}")

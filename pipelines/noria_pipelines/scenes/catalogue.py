"""Listing scenes. A model is a scene that has a version."""

from typing import Any

from sqlalchemy import Select, func, select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import ApiKey, Listing, Scene, SceneAlias, Training, Usage
from noria_core.paging import Page
from noria_core.states import ListingState, TrainingState
from noria_pipelines.scenes.lookup import get_scene
from noria_pipelines.scenes.records import SceneDetail, SceneSearch, SceneView

_VERSIONS = select(Training.model_version).where(Training.scene_id == Scene.id, Training.model_version > 0)


class ModelSearch(SceneSearch):
    state: ListingState | None = None


@needs(Permission.READ)
def list_scenes(context: Context, search: SceneSearch) -> Page[SceneView]:
    with context.reading() as session:
        return search.of(session, _query(context, search), _view)


@needs(Permission.READ)
def list_models(context: Context, search: ModelSearch) -> Page[SceneView]:
    query = _query(context, search).where(_VERSIONS.exists())
    if search.state:
        query = query.where(func.coalesce(Listing.state, ListingState.UNPUBLISHED.value) == search.state)
    with context.reading() as session:
        return search.of(session, query, _view)


@needs(Permission.READ)
def describe_scene(context: Context, name: str) -> SceneDetail:
    scene = get_scene(context, name)
    trainings = select(func.count(Training.id)).filter_by(scene_id=scene.id)
    with context.reading() as session:
        return SceneDetail(
            **dict(_view(*session.execute(_query(context, SceneSearch()).where(Scene.id == scene.id)).one())),
            aliases=tuple(session.scalars(select(SceneAlias.code).filter_by(scene_id=scene.id))),
            trainings=session.scalar(trainings) or 0,
            running=session.scalar(trainings.filter_by(state=TrainingState.TRAINING)) or 0,
            keys=session.scalar(select(func.count(ApiKey.id)).join(Listing).filter_by(scene_id=scene.id))
            or 0,
            calls=session.scalar(select(func.sum(Usage.calls)).filter_by(scene_id=scene.id)) or 0,
        )


def _query(context: Context, search: SceneSearch) -> Select[*tuple[Any, ...]]:
    count, latest = (
        _VERSIONS.with_only_columns(total(Training.model_version)).scalar_subquery()
        for total in (func.count, func.max)
    )
    query = (
        select(Scene, count, latest, Listing.state, Listing.live_version)
        .outerjoin(Listing)
        .where(Scene.workspace == context.workspace, search.within(Scene.name, Scene.code))
        .order_by(Scene.id.desc())
    )
    return query.where(Scene.kind == search.kind) if search.kind else query


def _view(
    scene: Scene, versions: int, latest: int | None, state: ListingState | None, live: int | None
) -> SceneView:
    return SceneView(
        code=scene.code,
        name=scene.name,
        kind=scene.kind,
        description=scene.description,
        created_by=scene.created_by,
        created_at=scene.created_at,
        versions=versions,
        latest_version=latest,
        state=state or ListingState.UNPUBLISHED,
        live_version=live if state is ListingState.PUBLISHED else None,
    )

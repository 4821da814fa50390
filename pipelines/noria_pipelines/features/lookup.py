"""Finding feature sets, and what depends on them."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import select

from noria_components.features.records import store_name
from noria_components.tables.wording import listed, quoted
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion, FeatureJoin, FeatureSet, Scene, Training
from noria_core.errors import Conflict, NotFound
from noria_core.names import code_of
from noria_core.states import TrainingState


def find_set(context: Context, name: str) -> FeatureSet | None:
    return context.first(context.select(FeatureSet).filter_by(code=code_of(name)))


def get_set(context: Context, name: str) -> FeatureSet:
    if found := find_set(context, name):
        return found
    raise NotFound(f"There is no feature set {quoted(name)} in this workspace.")


def names_of(feature_set: FeatureSet) -> tuple[str, ...]:
    return tuple(column["name"] for column in feature_set.columns)


def store_of(context: Context, code: str) -> Path:
    return context.settings.paths.features(context.workspace) / store_name(code)


def scenes_using(context: Context, feature_set: FeatureSet) -> list[str]:
    """Those with a version, or a running training, that has joined it."""
    joined = select(FeatureJoin.training_id).filter_by(feature_set_id=feature_set.id)
    live = (Training.model_version > 0) | (Training.state == TrainingState.TRAINING)
    scenes = select(Training.scene_id).where(Training.id.in_(joined), live)
    return sorted(one.code for one in context.all(context.select(Scene).where(Scene.id.in_(scenes))))


def require_no_sets(context: Context, dataset: Dataset) -> None:
    if codes := [one.code for one in _sets_on(context, dataset)]:
        raise Conflict(f'Feature sets read "{dataset.code}": {listed(codes)}. Delete them first.')


def require_no_features(context: Context, dataset: Dataset, sensitive: Collection[str]) -> None:
    for one in _sets_on(context, dataset):
        if shown := [name for name in names_of(one) if name in sensitive]:
            raise Conflict(
                f'{quoted(shown[0])} cannot be masked: the feature set "{one.code}" hands it to models and '
                "their logs. Delete the set first."
            )


def _sets_on(context: Context, dataset: Dataset) -> list[FeatureSet]:
    versions = select(DatasetVersion.id).filter_by(dataset_id=dataset.id)
    return context.all(context.select(FeatureSet).where(FeatureSet.version_id.in_(versions)))

"""Defining, listing and deleting feature sets. A definition never changes, since models depend on it."""

from sqlalchemy import delete

from noria_components.tables.schema import ColumnType
from noria_components.tables.summaries import ColumnSummary
from noria_components.tables.wording import listed, quoted, require_columns
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Dataset, DatasetVersion, FeatureSet
from noria_core.errors import Conflict, Refusal
from noria_core.names import code_of
from noria_core.paging import Page, Search
from noria_pipelines.datasets.lookup import get_own_version
from noria_pipelines.datasets.previews import read_preview
from noria_pipelines.datasets.records import Holds
from noria_pipelines.features import storing
from noria_pipelines.features.lookup import find_set, get_set, names_of, scenes_using, store_of
from noria_pipelines.features.records import MOST_COLUMNS, FeatureSetView, NewFeatureSet

_DEFINITION = ("key", "time", "columns", "timezone", "max_age_hours")


@needs(Permission.EDIT)
def create_feature_set(context: Context, new: NewFeatureSet) -> FeatureSetView:
    """It can be looked up when this returns. The same definition again changes nothing."""
    code, version = code_of(new.name), get_own_version(context, new.dataset)
    draft = FeatureSet(
        code=code,
        created_by=context.actor,
        version_id=version.id,
        columns=[{"name": one.name, "type": one.type.value} for one in _features(context, version, new)],
        **new.model_dump(include={*_DEFINITION} - {"columns"}),
    )
    with storing.lock(context, code):
        if (known := find_set(context, code)) is None:
            storing.require_fit(context, draft, version)
            storing.write(context, draft, version)
            known = context.add(draft)
            context.audit("feature-set.created", code, dataset=version.dataset.code)
        elif known.version.dataset_id != version.dataset_id or any(
            getattr(known, part) != getattr(draft, part) for part in _DEFINITION
        ):
            raise Conflict(f'There is another feature set "{code}" already. Choose a new name.')
    return _view(context, known)


@needs(Permission.READ)
def list_feature_sets(context: Context, search: Search) -> Page[FeatureSetView]:
    query = context.select(FeatureSet).where(search.within(FeatureSet.code)).order_by(FeatureSet.code)
    with context.reading() as session:
        return search.of(session, query, lambda one: _view(context, one))


@needs(Permission.READ)
def describe_feature_set(context: Context, name: str) -> FeatureSetView:
    return _view(context, get_set(context, name))


@needs(Permission.DELETE)
def delete_feature_set(context: Context, name: str) -> None:
    """Its dataset stays."""
    with storing.lock(context, get_set(context, name).code):
        feature_set = get_set(context, name)
        if scenes := scenes_using(context, feature_set):
            raise Conflict(
                f'Models depend on "{feature_set.code}": {listed(scenes)}. Delete their versions first.'
            )
        with context.writing() as session:
            session.execute(delete(FeatureSet).filter_by(id=feature_set.id))
        store_of(context, feature_set.code).unlink(missing_ok=True)
    context.audit("feature-set.deleted", feature_set.code)


def _features(context: Context, version: DatasetVersion, new: NewFeatureSet) -> list[ColumnSummary]:
    dataset = version.dataset
    if dataset.holds != Holds.TABLE:
        raise Refusal(f'"{dataset.code}" holds files, and this needs a table.')
    columns = {one.name: one for one in read_preview(context, dataset.code, version.number).columns}
    require_columns(dataset.name, list(columns), (new.key, new.time, *new.columns), "Correct the name.")
    if new.key == new.time or {new.key, new.time} & set(new.columns):
        raise Refusal("A column can be only one of the key, the time and a feature.")
    if hidden := [name for name in new.columns if name in dataset.sensitive]:
        raise Refusal(f"{quoted(hidden[0])} is sensitive, and a feature shows in logs. Leave it out.")
    names = dict.fromkeys(new.columns) or [
        name for name, one in columns.items() if name not in (new.key, new.time) and _is_offered(dataset, one)
    ]
    if not 1 <= len(names) <= MOST_COLUMNS:
        raise Refusal(f"A feature set has 1 to {MOST_COLUMNS} features, and not {len(names):,}. Name them.")
    return [columns[name] for name in names]


def _is_offered(dataset: Dataset, column: ColumnSummary) -> bool:
    unwanted = (*dataset.sensitive, dataset.goal.get("target"), *dataset.goal.get("drop", ()))
    return column.type is not ColumnType.ID and column.name not in unwanted


def _view(context: Context, feature_set: FeatureSet) -> FeatureSetView:
    version = feature_set.version
    own = {
        "dataset": version.dataset.code,
        "version": version.number,
        "rows": version.rows,
        "columns": names_of(feature_set),
        "models": scenes_using(context, feature_set),
    }
    same = {name: getattr(feature_set, name) for name in FeatureSetView.model_fields.keys() - own.keys()}
    return FeatureSetView.model_validate(own | same)

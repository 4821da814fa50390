"""Listing datasets, and changing what describes them."""

from collections.abc import Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, aliased

from noria_components.tables.schema import Goal
from noria_components.tables.wording import require_columns
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import Workspace
from noria_core.database.tables import Dataset, DatasetShare, DatasetVersion
from noria_core.errors import NotFound, Refusal
from noria_core.paging import Page, Paging, Search
from noria_pipelines.datasets import contracts
from noria_pipelines.datasets.goals import require_maskable
from noria_pipelines.datasets.lookup import address_of, get_own_version, get_version, readable
from noria_pipelines.datasets.records import DatasetChange, DatasetView, Holds, Sharing, VersionView
from noria_pipelines.features.lookup import require_no_features
from noria_pipelines.labelling import upkeep


class DatasetSearch(Search):
    kind: str | None = None


@needs(Permission.READ)
def list_datasets(context: Context, search: DatasetSearch) -> Page[DatasetView]:
    """The workspace's own and those shared with it, the newest first."""
    other = aliased(DatasetVersion)
    latest = select(func.max(other.number)).where(other.dataset_id == Dataset.id).scalar_subquery()
    query = (
        select(DatasetVersion)
        .select_from(Dataset)
        .join(DatasetVersion, (DatasetVersion.dataset_id == Dataset.id) & (DatasetVersion.number == latest))
        .where(readable(context), search.within(Dataset.name, Dataset.code, Dataset.description))
        .order_by(Dataset.id.desc())
    )
    if search.kind:
        query = query.where(Dataset.goal["kind"].as_string() == search.kind)
    with context.reading() as session:
        return search.of(session, query, lambda version: _view(session, context, version))


@needs(Permission.READ)
def get_dataset(context: Context, name: str) -> DatasetView:
    latest = get_version(context, name)
    with context.reading() as session:
        return _view(session, context, latest)


@needs(Permission.READ)
def list_versions(context: Context, name: str, paging: Paging) -> Page[VersionView]:
    query = select(DatasetVersion).filter_by(dataset_id=get_version(context, name).dataset_id)
    with context.reading() as session:
        return paging.of(session, query.order_by(DatasetVersion.number.desc()), version_view)


@needs(Permission.EDIT)
def change_dataset(context: Context, name: str, change: DatasetChange) -> DatasetView:
    dataset = get_own_version(context, name).dataset
    values = change.model_dump(mode="json", exclude_none=True)
    sensitive = dataset.sensitive if change.sensitive is None else change.sensitive
    if set(dataset.sensitive) - set(sensitive):
        context.require(Permission.REVEAL)
    if sensitive and dataset.holds != Holds.TABLE:
        raise Refusal("A dataset of files has no columns to predict or to mask.")
    require_maskable(Goal(**dataset.goal), sensitive)
    require_no_features(context, dataset, sensitive)
    names = [column["name"] for column in dataset.columns]
    require_columns(dataset.name, names, sensitive, "Correct the sensitive columns.")
    if set(sensitive) - set(dataset.sensitive):
        _mask_copies(context, dataset, sensitive)
    context.update(dataset, **values)
    context.audit("dataset.changed", dataset.code, **values)
    return get_dataset(context, dataset.code)


@needs(Permission.SHARE)
def share_dataset(context: Context, name: str, sharing: Sharing) -> DatasetView:
    dataset = get_own_version(context, name).dataset
    readers = sorted({code.strip().lower() for code in sharing.workspaces} - {"", context.workspace})
    with context.writing() as session:
        if unknown := [code for code in readers if session.get(Workspace, code) is None]:
            raise NotFound(f'There is no workspace with the code "{unknown[0]}".')
        session.execute(delete(DatasetShare).filter_by(dataset_id=dataset.id))
        session.add_all(
            DatasetShare(workspace=context.workspace, dataset_id=dataset.id, reader=code) for code in readers
        )
        session.get_one(Dataset, dataset.id).shared_with_all = sharing.all
    context.audit("dataset.shared", dataset.code, all=sharing.all, workspaces=readers)
    return get_dataset(context, dataset.code)


def version_view(version: DatasetVersion) -> VersionView:
    same = {name: getattr(version, name) for name in VersionView.model_fields.keys() - {"items"}}
    return VersionView(items=version.rows, **same)


def _mask_copies(context: Context, dataset: Dataset, sensitive: Sequence[str]) -> None:
    """The contract and Label Studio hold cells of their own. All else is masked as it is read."""
    upkeep.mask_columns(context, dataset, sensitive)
    contracts.forget_values(context, dataset.code, list(sensitive))


def _view(session: Session, context: Context, latest: DatasetVersion) -> DatasetView:
    dataset = latest.dataset
    readers = select(DatasetShare.reader).filter_by(dataset_id=dataset.id).order_by(DatasetShare.reader)
    is_own = dataset.workspace == context.workspace
    return DatasetView(
        code=address_of(context, dataset),
        workspace=dataset.workspace,
        name=dataset.name,
        description=dataset.description,
        holds=Holds(dataset.holds),
        sensitive=tuple(dataset.sensitive),
        sharing=Sharing(all=dataset.shared_with_all, workspaces=tuple(session.scalars(readers)))
        if is_own
        else None,
        created_by=dataset.created_by,
        created_at=dataset.created_at,
        latest=version_view(latest),
        **dict(Goal(**dataset.goal)),
    )

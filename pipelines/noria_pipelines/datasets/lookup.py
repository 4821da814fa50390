"""Finding the datasets that a workspace may read, and their versions."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import ColumnElement, select

from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetShare, DatasetVersion
from noria_core.errors import Forbidden, NotFound
from noria_core.names import code_of


def readable(context: Context) -> ColumnElement[bool]:
    shared = select(DatasetShare.dataset_id).where(DatasetShare.reader == context.workspace)
    return (Dataset.workspace == context.workspace) | Dataset.shared_with_all | Dataset.id.in_(shared)


def address_of(context: Context, dataset: Dataset) -> str:
    return dataset.code if dataset.workspace == context.workspace else f"{dataset.workspace}.{dataset.code}"


def at_home(context: Context, dataset: Dataset) -> Context:
    """The owner's context, for reading and caching files once `context` has been let in."""
    return replace(context, workspace=dataset.workspace)


def notes_folder(context: Context, dataset: Dataset) -> Path:
    """Holds the contract, and what is worked out from the versions: reports, previews and downloads."""
    return at_home(context, dataset).folder / "dataset-notes" / dataset.code


def find_dataset(context: Context, name: str) -> Dataset | None:
    """One of the workspace's own."""
    return context.first(context.select(Dataset).where(Dataset.code == code_of(name)))


def latest_version(context: Context, dataset: Dataset) -> DatasetVersion | None:
    versions = select(DatasetVersion).where(DatasetVersion.dataset_id == dataset.id)
    return context.first(versions.order_by(DatasetVersion.number.desc()))


def get_version(context: Context, name: str, number: int | None = None) -> DatasetVersion:
    """A numbered version of an own or a shared dataset, or its latest."""
    owner, _, code = name.partition(".")
    dataset = context.first(select(Dataset).filter_by(workspace=owner, code=code).where(readable(context)))
    dataset = dataset or find_dataset(context, name)
    latest = dataset and latest_version(context, dataset)
    if not latest:
        raise NotFound(f'There is no dataset "{name}" in this workspace.')
    if number is None:
        return latest
    if not 1 <= number <= latest.number:
        raise NotFound(f'"{name}" has versions 1 to {latest.number}, and no version {number}.')
    return context.all(select(DatasetVersion).filter_by(dataset_id=latest.dataset_id, number=number))[0]


def get_own_version(context: Context, name: str, number: int | None = None) -> DatasetVersion:
    version = get_version(context, name, number)
    require_own(context, version.dataset)
    return version


def require_own(context: Context, dataset: Dataset) -> None:
    if dataset.workspace != context.workspace:
        raise Forbidden(f'"{dataset.name}" belongs to another workspace, which alone may change or label it.')


def version_by_id(context: Context, version_id: int) -> DatasetVersion:
    query = select(DatasetVersion).join(Dataset).where(DatasetVersion.id == version_id, readable(context))
    if version := context.first(query):
        return version
    raise NotFound("That dataset version has been deleted, or is not shared with this workspace.")


def lineage(context: Context, version: DatasetVersion) -> dict[int, DatasetVersion]:
    """By number: this version, and those that it adds rows or labels to, back to a whole one."""
    earlier = {
        one.number: one
        for one in context.all(select(DatasetVersion).filter_by(dataset_id=version.dataset_id))
    }
    line = {version.number: version}
    while version.extends:
        version = earlier[version.extends]
        line[version.number] = version
    return line

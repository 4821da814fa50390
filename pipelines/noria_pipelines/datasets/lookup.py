"""Finding datasets and their versions in the database."""

from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import NotFound
from noria_core.names import code_of


def find_dataset(context: Context, name: str) -> Dataset | None:
    return context.first(context.select(Dataset).where(Dataset.code == code_of(name)))


def latest_version(context: Context, dataset: Dataset) -> DatasetVersion | None:
    versions = context.select(DatasetVersion).where(DatasetVersion.dataset_id == dataset.id)
    return context.first(versions.order_by(DatasetVersion.number.desc()))


def get_version(context: Context, name: str, number: int | None = None) -> DatasetVersion:
    """A numbered version of a dataset, or its latest."""
    dataset = find_dataset(context, name)
    latest = dataset and latest_version(context, dataset)
    if not latest:
        raise NotFound(f'There is no dataset "{name}" in this workspace. `noria run` makes one from a file.')
    if number is None:
        return latest
    if not 1 <= number <= latest.number:
        raise NotFound(f'"{name}" has versions 1 to {latest.number}, and no version {number}.')
    versions = context.select(DatasetVersion).filter_by(dataset_id=latest.dataset_id, number=number)
    return context.all(versions)[0]

"""Importing labels into a dataset, exporting them, and finding its items by label."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field
from sqlalchemy import select

from noria_components.labels.answers import Answer
from noria_components.tables.schema import Problem
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DatasetVersion
from noria_core.errors import NotFound
from noria_core.extensions import extension_names
from noria_core.files import write_atomically
from noria_core.paging import Page, Paging
from noria_core.records import Id, Input, Record
from noria_pipelines.apart import apart
from noria_pipelines.datasets import catalogue, downloads, uploads
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import get_own_version, get_version, notes_folder
from noria_pipelines.datasets.records import Holds, Reading, VersionView
from noria_pipelines.labelling.media import file_to_show


class LabelImport(Reading):
    upload: str
    format: str | None = Field(None, description="By default it follows from the layout.")
    target: str | None = Field(None, description="The labels' column, if it is not the dataset's or `label`.")


class Imported(Record):
    dataset: str
    version: VersionView
    problems: tuple[Problem, ...]


class LabelExport(Input):
    format: str = Field(description="csv, jsonl, folders, coco, voc, yolo or label-studio.")
    version: Id | None = None
    labelled: bool = Field(False, description="Only the items that have a label.")


class ItemSearch(Paging):
    label: str | None = Field(None, max_length=200, description="Only items that have this label.")
    item: str | None = Field(None, max_length=100)
    version: Id | None = None


class DatasetItem(Record):
    item: str
    split: str
    cells: dict[str, str]
    answer: Answer | None
    origin: str | None
    confidence: float | None


@needs(Permission.EDIT)
def import_labels(context: Context, name: str, asked: LabelImport) -> Imported:
    """A dataset that is not there yet is made."""
    uploads.entry_of(context, asked.upload)
    with suppress(NotFound):
        name = get_own_version(context, name).dataset.code
    imported = _import(context, name, asked)
    uploads.discard(context, asked.upload)
    return imported


@needs(Permission.READ)
def export_labels(context: Context, name: str, asked: LabelExport) -> Path:
    """A zip. If the format cannot hold everything, its LOSSES.md says what is left out."""
    version = get_version(context, name, asked.version)
    require_table(version.dataset)
    if asked.format not in (formats := extension_names("label_formats")):
        raise NotFound(f'There is no format "{asked.format}". Choose from: {", ".join(formats)}.')
    asked = asked.model_copy(update={"version": version.number})
    marks = (asked, version.dataset.sensitive)
    return downloads.kept(context, version, marks, lambda folder: _export(context, name, asked, folder))


@needs(Permission.READ)
@apart
def find_items(context: Context, name: str, search: ItemSearch) -> Page[DatasetItem]:
    version = get_version(context, name, search.version)
    require_table(version.dataset)

    from noria_pipelines.datasets.items import items_page

    return items_page(context, version, search)


@needs(Permission.READ)
def media_file(context: Context, name: str, md5: str, file: str) -> tuple[Path, str]:
    dataset = get_version(context, name).dataset
    versions = select(DatasetVersion).filter_by(dataset_id=dataset.id).order_by(DatasetVersion.number.desc())
    # DVC's cache holds the files of the owner's other datasets too.
    held = (md5 in _md5s(context, name, version) for version in context.all(versions))
    if dataset.holds != Holds.MEDIA or not any(held):
        raise NotFound("There is no such file.")
    try:
        return file_to_show(context, dataset, md5, file)
    except OSError as error:
        # The caller's name says which kind of file it is, and may be wrong.
        raise NotFound("There is no such file.") from error


def _md5s(context: Context, name: str, version: DatasetVersion) -> list[str]:
    index = notes_folder(context, version.dataset) / f"media-{version.id}.txt"
    if not index.exists():
        _write_md5s(context, name, version.number, index)
    return index.read_text(encoding="ascii").split()


@apart
def _write_md5s(context: Context, name: str, number: int, index: Path) -> None:
    from noria_pipelines.datasets.versions import load_content

    content = load_content(context, get_version(context, name, number))
    write_atomically(index, "\n".join(content.table.frame["md5"]))


@apart
def _import(context: Context, name: str, asked: LabelImport) -> Imported:
    from noria_pipelines.datasets.label_import import import_set

    version, problems = import_set(context, name, asked)
    return Imported(dataset=version.dataset.code, version=catalogue.version_view(version), problems=problems)


@apart
def _export(context: Context, name: str, asked: LabelExport, folder: Path) -> None:
    from noria_pipelines.datasets.label_export import export_set

    export_set(context, get_version(context, name, asked.version), asked, folder)

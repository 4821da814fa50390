"""Storing and loading dataset versions."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.files import write_atomically
from noria_pipelines.datasets.lookup import at_home, latest_version, lineage, notes_folder
from noria_pipelines.datasets.store import DatasetStore

if TYPE_CHECKING:
    from noria_pipelines.datasets.content import Content

SOURCE, MEDIA_FOLDER = "source", "media"


@contextmanager
def scratch(context: Context) -> Iterator[Path]:
    """On the workspace's own disk, so that moving out of it copies nothing."""
    context.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=context.folder, prefix=".scratch.") as folder:
        yield Path(folder)


def fetch(context: Context, version: DatasetVersion, names: Sequence[str], folder: Path) -> None:
    store = DatasetStore(at_home(context, version.dataset))
    store.fetch(version.dataset.code, version.revision, names, folder)


def load_content(context: Context, version: DatasetVersion) -> "Content":
    # Late, so that storing plain files never loads pandas.
    from noria_pipelines.datasets.content import FILES, Content

    with scratch(context) as folder:
        fetch(context, version, FILES, folder)
        return Content.load(folder)


def preview_file(context: Context, version: DatasetVersion) -> Path:
    return notes_folder(context, version.dataset) / f"preview-v{version.number}.json"


def appending_digest(context: Context, latest: DatasetVersion, addition: str) -> str:
    """Counts from the last whole version, so that sending the same addition again adds nothing."""
    *_, whole = lineage(context, latest).values()
    return hashlib.sha256(f"{whole.digest} and {addition}".encode()).hexdigest()


def _same_as(
    context: Context, dataset: Dataset, row: DatasetVersion, replacing: bool
) -> DatasetVersion | None:
    """A replacement must become the latest, and an addition be part of it. A run can use any version."""
    same = context.all(context.select(DatasetVersion).filter_by(dataset_id=dataset.id, digest=row.digest))
    if (latest := latest_version(context, dataset)) and (replacing or row.extends):
        line = [latest.number] if replacing else lineage(context, latest)
        same = [one for one in same if one.number in line]
    return max(same, key=lambda one: one.number, default=None)


def add_dataset(context: Context, draft: Dataset, **memory: object) -> Dataset:
    for name, value in (memory | {"created_by": context.actor}).items():
        setattr(draft, name, value)
    dataset = context.add(draft)
    context.audit("dataset.created", dataset.code)
    return dataset


def add_version(
    context: Context,
    dataset: Dataset,
    content: "Content",
    digest: str,
    source: Path | str,
    extends: int | None = None,
    *,
    files: Mapping[str, Path] | None = None,
    replacing: bool = False,
) -> DatasetVersion:
    """Store a table, unless it is there. `source` is the user's file or a description; `files` are media."""
    from noria_components.tables.profiling import preview_of

    row = DatasetVersion(
        digest=digest,
        extends=extends,
        source=source.name if isinstance(source, Path) else source,
        rows=len(content.items),
        labelled=int(content.items["origin"].notna().sum()),
    )
    if existing := _same_as(context, dataset, row, replacing):
        return existing
    with scratch(context) as parent:
        content.save(folder := parent / "content")
        if isinstance(source, Path):
            _copy(source, folder / SOURCE / source.name)
        for md5, file in (files or {}).items():
            (folder / MEDIA_FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(file, folder / MEDIA_FOLDER / md5)
        version = commit(context, dataset, row, folder, replacing)
    write_atomically(preview_file(context, version), preview_of(content.table).model_dump_json())
    return version


def commit(
    context: Context, dataset: Dataset, row: DatasetVersion, folder: Path, replacing: bool
) -> DatasetVersion:
    """Move `folder` into DVC as the dataset's next version."""
    with context.lock("datasets"):
        if existing := _same_as(context, dataset, row, replacing):
            return existing
        latest = latest_version(context, dataset)
        row.dataset_id, row.created_by, row.number = (
            dataset.id,
            context.actor,
            latest.number + 1 if latest else 1,
        )
        row.revision = DatasetStore(context).commit(dataset.code, row.number, folder)
        version = context.add(row)
    context.audit("dataset.version-added", dataset.code, version=version.number, items=version.rows)
    return version


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir()
    if source.is_dir():
        # Hidden files are never part of a table, and DVC would obey a .dvcignore among them.
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(".*", "*.dvc"))
    else:
        shutil.copyfile(source, destination.with_name(destination.name.lstrip(".")))

"""Storing and loading dataset versions."""

import shutil
import tempfile
from pathlib import Path

from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_pipelines.datasets.content import FILES, Content
from noria_pipelines.datasets.lookup import latest_version
from noria_pipelines.datasets.store import DatasetStore


def load_content(context: Context, version: DatasetVersion) -> Content:
    with tempfile.TemporaryDirectory(dir=context.folder, prefix=".fetch.") as scratch:
        folder = Path(scratch)
        DatasetStore(context.folder).fetch(version.dataset.code, version.revision, FILES, folder)
        return Content.load(folder)


def add_version(
    context: Context, dataset: Dataset, content: Content, digest: str, source: Path | str
) -> DatasetVersion:
    """Store a version, unless one has this digest. `source` is the user's file, or a description."""
    with context.lock("datasets"):
        same = context.select(DatasetVersion).filter_by(dataset_id=dataset.id, digest=digest)
        if existing := context.first(same):
            return existing
        latest = latest_version(context, dataset)
        number = latest.number + 1 if latest else 1
        context.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=context.folder, prefix=".version.") as scratch:
            folder = Path(scratch, "content")
            content.save(folder)
            if isinstance(source, Path):
                _copy(source, folder / "source" / source.name)
            revision = DatasetStore(context.folder).commit(dataset.code, number, folder)
        return context.add(
            DatasetVersion(
                dataset_id=dataset.id,
                number=number,
                digest=digest,
                revision=revision,
                source=source.name if isinstance(source, Path) else source,
                rows=len(content.items),
                labelled=int(content.items["origin"].notna().sum()),
                created_by=context.actor,
            )
        )


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir()
    if source.is_dir():
        # Hidden files are never part of a table, and DVC would obey a .dvcignore among them.
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(".*", "*.dvc"))
    else:
        shutil.copyfile(source, destination.with_name(destination.name.lstrip(".")))

"""Datasets that hold files as they are. Nothing here reads a file whole, or loads pandas."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from noria_components.archives import is_archive, unpack
from noria_components.tables.schema import ColumnType, Goal
from noria_components.tables.summaries import ColumnSummary, Difference, Preview
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_pipelines.datasets import uploads, versions
from noria_pipelines.datasets.lookup import find_dataset, latest_version

_INDEX = "index.json"
_SHOWN = 50
# By path: the size and the SHA-256.
Index = dict[str, tuple[int, str]]


def ingest_files(context: Context, draft: Dataset, source: Path, *, append: bool) -> DatasetVersion:
    """When appending, a file takes the place of one with the same path."""
    with context.lock(f"dataset.{draft.code}"), versions.scratch(context) as scratch:
        folder, dataset = scratch / "content", find_dataset(context, draft.code)
        added = _gather(source, folder / versions.SOURCE, uploads.most_bytes(context))
        index, digest = added, hashlib.sha256(json.dumps(added).encode()).hexdigest()
        latest = latest_version(context, dataset) if dataset and append else None
        if latest:
            index, digest = (
                index_of(context, latest) | added,
                versions.appending_digest(context, latest, digest),
            )
            kept = [f"{versions.SOURCE}/{name}" for name in index if name not in added]
            try:
                versions.fetch(context, latest, kept, folder)
            except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
                raise Refusal(
                    "A file in the upload has the name of a folder in the dataset, or the reverse."
                ) from error
        (folder / _INDEX).write_text(json.dumps(index), encoding="utf-8")
        empty: dict[str, object] = {
            "read_options": {},
            "goal": Goal().model_dump(),
            "columns": [],
            "key_columns": [],
        }
        dataset = dataset or versions.add_dataset(context, draft, **empty)
        row = DatasetVersion(
            digest=digest, extends=latest and latest.number, source=source.name, rows=len(index), labelled=0
        )
        return versions.commit(context, dataset, row, folder, replacing=not append)


def index_of(context: Context, version: DatasetVersion) -> Index:
    with versions.scratch(context) as folder:
        versions.fetch(context, version, [_INDEX], folder)
        return {
            name: (size, digest)
            for name, (size, digest) in json.loads((folder / _INDEX).read_bytes()).items()
        }


def preview_of(index: Index) -> Preview:
    sizes = [size for size, _ in index.values()]
    columns = (
        ColumnSummary(name="file", type=ColumnType.ID, missing=0, distinct=len(index)),
        ColumnSummary(
            name="bytes",
            type=ColumnType.NUMBER,
            missing=0,
            distinct=len(set(sizes)),
            lowest=str(min(sizes)),
            highest=str(max(sizes)),
            mean=sum(sizes) / len(sizes),
        ),
    )
    return Preview(rows=len(index), columns=columns, head=_rows(index, list(index)))


def difference_of(before: Index, after: Index) -> Difference:
    """A file whose bytes have changed counts as removed and added."""
    added = [name for name in after if before.get(name) != after[name]]
    removed = [name for name in before if after.get(name) != before[name]]
    return Difference(
        added=len(added),
        removed=len(removed),
        relabelled=0,
        unchanged=len(after) - len(added),
        shown=("file", "bytes"),
        added_rows=_rows(after, added),
        removed_rows=_rows(before, removed),
        columns=(),
    )


def _rows(index: Index, names: list[str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, str(index[name][0])) for name in names[:_SHOWN])


def _gather(source: Path, folder: Path, most_bytes: int) -> Index:
    """Links stand in for copies, so the upload stays whole until the version is stored."""
    if is_archive(source):
        unpack(source, folder, most_bytes)
    elif source.is_dir():
        shutil.copytree(source, folder, copy_function=os.link)
    else:
        folder.mkdir(parents=True)
        os.link(source, folder / source.name)
    index = {}
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        path = file.relative_to(folder)
        # DVC and git would obey some hidden files, and DVC takes a .dvc file for one of its own.
        if (
            any(part.startswith(".") for part in path.parts)
            or file.suffix == ".dvc"
            or file.name == "dvc.yaml"
        ):
            file.unlink()
            continue
        with file.open("rb") as content:
            index[str(path)] = (file.stat().st_size, hashlib.file_digest(content, "sha256").hexdigest())
    if not index:
        raise Refusal(f"{source.name} holds no files.")
    return index

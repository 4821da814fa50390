"""A version as one file. It is written once and kept for a day, so that a download can resume."""

import hashlib
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from noria_components.spreadsheets import write_csv
from noria_components.tables.masking import MASK
from noria_components.tables.wording import spell
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DatasetVersion
from noria_core.errors import Forbidden, NotFound, Refusal
from noria_core.files import staged_folder
from noria_core.records import Id, Input
from noria_pipelines.apart import apart
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import at_home, get_version, lineage, notes_folder
from noria_pipelines.datasets.records import Format, Holds

if TYPE_CHECKING:
    import pandas as pd

_LIFE_S = 24 * 3600
_ROWS_AT_ONCE = 10_000


class Download(Input):
    version: Id | None = Field(None, description="By default, the latest.")
    format: Format | None = Field(None, description="By default CSV for a table, and the original for files.")
    labelled: bool = Field(False, description="Only the rows that have a label.")
    reveal: bool = Field(False, description="Leave sensitive columns unmasked.")


@needs(Permission.READ)
def download_file(context: Context, name: str, download: Download) -> Path:
    version = get_version(context, name, download.version)
    dataset = version.dataset
    form = download.format or (Format.CSV if dataset.holds == Holds.TABLE else Format.ORIGINAL)
    if form is not Format.ORIGINAL:
        require_table(dataset)
    elif download.labelled:
        raise Refusal("The original cannot be narrowed to its labelled rows. Choose CSV or Parquet.")
    masked = [] if download.reveal or form is Format.ORIGINAL else dataset.sensitive
    if masked != dataset.sensitive:
        context.require(Permission.REVEAL)
        if dataset.workspace != context.workspace:
            raise Forbidden("Only the workspace that owns a dataset may see its sensitive columns.")
        context.audit("dataset.revealed", dataset.code, version=version.number)
    marks = (form, download.labelled, masked)
    return kept(context, version, marks, partial(_write, context, name, version.number, *marks))


def kept(context: Context, version: DatasetVersion, marks: object, write: Callable[[Path], None]) -> Path:
    """The one file that `write` puts into a new folder, unless a download with these marks is there."""
    key = hashlib.sha256(repr((version.id, marks)).encode()).hexdigest()[:16]
    folder = notes_folder(context, version.dataset) / "downloads" / key
    with at_home(context, version.dataset).lock(f"download.{version.dataset.code}"):
        if folder.exists():
            folder.touch()
        else:
            write(folder)
    return next(folder.iterdir())


def drop_stale_downloads(workspace: Path) -> None:
    for folder in workspace.glob("dataset-notes/*/downloads/*"):
        if time.time() - folder.stat().st_mtime > _LIFE_S:
            shutil.rmtree(folder, ignore_errors=True)


@apart
def _write(
    context: Context, name: str, number: int, form: Format, labelled: bool, masked: list[str], folder: Path
) -> None:
    version = get_version(context, name, number)
    with staged_folder(folder) as draft:
        file = draft / f"{version.dataset.code}-v{number}.{form}"
        if form is Format.ORIGINAL:
            return _write_original(context, version, file.with_suffix(".zip"))
        content = versions.load_content(context, version)
        frame = content.table.frame[content.items["origin"].notna()] if labelled else content.table.frame
        frame = frame.assign(**{column: MASK for column in masked if column in frame})
        if form is Format.PARQUET:
            return frame.to_parquet(file, index=False)
        with file.open("w", encoding="utf-8", newline="") as text:
            return write_csv(text, chain([frame.columns], _cells(frame)))


def _cells(frame: "pd.DataFrame") -> Iterator[list[Any]]:
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        for row in part.astype(object).where(part.notna(), "").to_numpy():
            yield [spell(cell) for cell in row]


def _write_original(context: Context, version: DatasetVersion, archive: Path) -> None:
    """One file as it came, or several in a zip. A table has the files of the versions that it adds to."""
    with versions.scratch(context) as scratch:
        found = _originals(context, version, scratch)
        if not found:
            raise NotFound("This version has no file of its own.")
        if len(found) == 1 and version.dataset.holds != Holds.MEDIA:
            shutil.move(file := next(iter(found.values())), archive.with_name(file.name))
            return
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
            for name, file in found.items():
                packed.write(file, name)


def _originals(context: Context, version: DatasetVersion, scratch: Path) -> dict[str, Path]:
    if version.dataset.holds == Holds.MEDIA:
        from noria_pipelines.datasets.media import media_of

        frame = versions.load_content(context, version).table.frame
        return {one.name: one.path for one in media_of(context, version.dataset, frame)}
    line = lineage(context, version).values() if version.dataset.holds == Holds.TABLE else [version]
    found: dict[str, Path] = {}
    for one in line:
        versions.fetch(context, one, [versions.SOURCE], folder := scratch / str(one.number))
        prefix = f"v{one.number}/" if len(line) > 1 else ""
        files = sorted(filter(Path.is_file, folder.rglob("*")))
        found |= {f"{prefix}{file.relative_to(folder / versions.SOURCE)}": file for file in files}
    return found

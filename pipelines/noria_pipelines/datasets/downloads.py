"""A version as one file. It is written once and kept for a day, so that a download can resume."""

import hashlib
import shutil
import time
import zipfile
from collections.abc import Iterator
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
from noria_core.errors import Forbidden, NotFound
from noria_core.files import staged_folder
from noria_core.records import Id, Input
from noria_pipelines.apart import apart
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import at_home, get_version, notes_folder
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
    masked = [] if download.reveal or form is Format.ORIGINAL else dataset.sensitive
    if masked != dataset.sensitive:
        context.require(Permission.REVEAL)
        if dataset.workspace != context.workspace:
            raise Forbidden("Only the workspace that owns a dataset may see its sensitive columns.")
        context.audit("dataset.revealed", dataset.code, version=version.number)
    key = hashlib.sha256(repr((version.id, form, download.labelled, masked)).encode()).hexdigest()[:16]
    folder = notes_folder(context, dataset) / "downloads" / key
    with at_home(context, dataset).lock(f"download.{dataset.code}"):
        if folder.exists():
            folder.touch()
        else:
            _write(context, name, version.number, form, download.labelled, masked, folder)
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
    """One file as it came, or several in a zip."""
    with versions.scratch(context) as scratch:
        versions.fetch(context, version, [versions.SOURCE], scratch)
        found = sorted(filter(Path.is_file, scratch.rglob("*")))
        if not found:
            raise NotFound("This version was made from labels, and has no file of its own.")
        if len(found) == 1:
            shutil.move(found[0], archive.with_name(found[0].name))
            return
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
            for file in found:
                packed.write(file, file.relative_to(scratch / versions.SOURCE))

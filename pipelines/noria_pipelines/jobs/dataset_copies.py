"""Dataset versions as scripts read them: written once into the artefact store, and masked."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import select

from noria_components.tables.masking import MASK
from noria_core.context import Context, transaction
from noria_core.database.tables import Job
from noria_core.errors import Refusal
from noria_core.files import staged_folder
from noria_core.jobs.folders import dataset_folder
from noria_core.jobs.records import LIVE
from noria_core.settings import Settings
from noria_pipelines.apart import apart
from noria_pipelines.datasets import versions
from noria_pipelines.datasets.lookup import get_version, version_by_id
from noria_pipelines.datasets.records import Holds

_LIFE_S = 7 * 24 * 3600
_VERSIONED = re.compile(r"(.+)@v?([0-9]{1,9})", re.DOTALL)


def copies_of(context: Context, names: Iterable[str]) -> dict[str, str]:
    """By the name without its version, the id of the copy."""
    copies: dict[str, str] = {}
    for given in names:
        name, number = (match[1], int(match[2])) if (match := _VERSIONED.fullmatch(given)) else (given, None)
        if name in copies:
            raise Refusal(f'The dataset "{name}" is named twice. A job reads one version of each.')
        version = get_version(context, name, number)
        masks = hashlib.sha256(repr(sorted(version.dataset.sensitive)).encode()).hexdigest()[:8]
        copies[name] = f"{version.dataset_id}-{version.id}-{masks}"
        folder = dataset_folder(context.folder, copies[name])
        with context.lock(f"job-dataset.{copies[name]}"):
            if not folder.exists():
                _write(context, version.id, folder)
            folder.touch()
    return copies


def drop_unused_copies(settings: Settings, of_dataset: int | None = None) -> None:
    """Those that no job has named for a week, or all of a deleted dataset. A live job keeps its own."""
    with transaction(settings, writing=False) as session:
        requests = session.scalars(select(Job.request).where(Job.state.in_(LIVE)))
        used = {copy for request in requests for copy in request["datasets"].values()}
    pattern = dataset_folder(Path("workspaces/*"), f"{of_dataset or '[0-9]*'}-*")
    for folder in settings.paths.root.glob(str(pattern)):
        if folder.name not in used and (of_dataset or time.time() - folder.stat().st_mtime > _LIFE_S):
            shutil.rmtree(folder, ignore_errors=True)


@apart
def _write(context: Context, version_id: int, folder: Path) -> None:
    from noria_pipelines.datasets.media import media_of

    version = version_by_id(context, version_id)
    dataset = version.dataset
    with staged_folder(folder) as draft:
        if dataset.holds == Holds.FILES:
            with versions.scratch(context) as scratch:
                versions.fetch(context, version, [versions.SOURCE], scratch)
                shutil.copytree(scratch / versions.SOURCE, draft / "files")
            return
        content = versions.load_content(context, version)
        frame = content.table.frame
        for media in media_of(context, dataset, frame) if dataset.holds == Holds.MEDIA else ():
            (file := draft / "files" / media.name).parent.mkdir(parents=True, exist_ok=True)
            os.link(media.path, file)
        added = {
            name: content.items[name] for name in ("split", "answer") if content.items[name].notna().any()
        }
        frame = frame.assign(**{name: cells.to_numpy() for name, cells in added.items() if name not in frame})
        frame = frame.assign(**{column: MASK for column in dataset.sensitive if column in frame})
        frame.to_parquet(draft / "data.parquet", index=False)
        frame.to_csv(draft / "data.csv", index=False)

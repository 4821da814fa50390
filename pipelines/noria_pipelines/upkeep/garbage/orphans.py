"""Folders that have outlived their rows, because a deletion or a submission was cut off."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from noria_core.context import Context, transaction
from noria_core.database.base import Owned
from noria_core.database.tables import Assignment, Batch, Dataset, FeedRun, Job, Scene, Source, Training
from noria_core.gateway.log.store import logs_folder
from noria_core.jobs.records import LIVE
from noria_core.settings import Settings
from noria_pipelines.datasets import uploads
from noria_pipelines.upkeep.garbage.waste import Waste, idle

# These jobs' folders last as long as the row whose id is in their key, and not as long as the job's.
_OWNERS: dict[str, type[Owned]] = {
    "training": Training,
    "reproduction": Training,
    "batch": Batch,
    "feed-run": FeedRun,
    "picking": Assignment,
}
_OWNED_KEY = re.compile(rf"({'|'.join(_OWNERS)})-([0-9]+)(-.*)?")
_BY_ID: dict[str, tuple[str, type[Owned]]] = {
    "batches": ("batches", Batch),
    "sources": ("sources", Source),
    "source-secrets": ("sources", Source),
}
_PACKAGE = re.compile(r"([0-9]+)-v([0-9]+)(\.zip)?")


def job_folders(context: Context, since: float) -> Iterator[Waste]:
    folders = list(context.folder.glob("jobs/[!.]*"))
    ids = {prefix: _values(context, table.id) for prefix, table in _OWNERS.items()}
    keys = _values(context, Job.key)
    live = {job.key for job in context.all(context.select(Job).where(Job.state.in_(LIVE)))}

    def is_used(key: str) -> bool:
        owned = _OWNED_KEY.fullmatch(key)
        return (owned[2] in ids[owned[1]] or key in live) if owned else key in keys

    return idle("jobs", (folder for folder in folders if not is_used(folder.name)), since)


def folders_by_id(context: Context, since: float) -> Iterator[Waste]:
    for parent, (kind, table) in _BY_ID.items():
        folders = _numbered(context.folder / parent)
        ids = _values(context, table.id)
        yield from idle(kind, (folder for folder in folders if folder.name not in ids), since)


def prediction_logs(settings: Settings, since: float) -> Iterator[Waste]:
    folders = _numbered(logs_folder(settings.paths))
    with transaction(settings, writing=False) as session:
        ids = set(map(str, session.scalars(select(Scene.id))))
    return idle("predictions", (folder for folder in folders if folder.name not in ids), since)


def dataset_notes(context: Context, since: float) -> Iterator[Waste]:
    """A feed keeps its memory there before its dataset exists."""
    folders = [one for one in context.folder.glob("dataset-notes/[!.]*") if not (one / "feeds").exists()]
    codes = _values(context, Dataset.code)
    return idle("datasets", (folder for folder in folders if folder.name not in codes), since)


def packages(context: Context, since: float) -> Iterator[Waste]:
    """Those of deleted versions, and the exports that another release built."""
    paths = {
        path: named for path in context.folder.glob("packages/*") if (named := _PACKAGE.fullmatch(path.name))
    }
    with context.reading() as session:
        query = select(Training.scene_id, Training.model_version).filter_by(workspace=context.workspace)
        versions = {(str(scene), str(number)) for scene, number in session.execute(query)}
    release = version("noria")
    for path, named in paths.items():
        outdated = (folder for folder in path.glob("[0-9]*") if folder.name != release)
        yield from idle("packages", outdated if (named[1], named[2]) in versions else [path], since)


def stale_uploads(context: Context, since: float) -> Iterator[Waste]:
    return idle("uploads", uploads.abandoned(context), since)


def _numbered(parent: Path) -> list[Path]:
    return [path for path in parent.glob("*") if path.name.isdecimal()]


def _values(context: Context, column: InstrumentedAttribute[Any]) -> set[str]:
    with context.reading() as session:
        return set(map(str, session.scalars(select(column).filter_by(workspace=context.workspace))))

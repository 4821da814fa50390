"""Keeps each feature set's store at the latest version of its dataset that is fit to serve."""

import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from sqlalchemy import select

from noria_components.features.records import Features
from noria_components.features.store import write_store
from noria_components.tables.schema import ColumnType
from noria_components.tables.wording import flag, quoted, require_columns
from noria_core.context import Context, transaction
from noria_core.database.tables import DatasetVersion, FeatureSet
from noria_core.errors import NoriaError, Refusal
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.apart import apart
from noria_pipelines.datasets.contracts import read_validation
from noria_pipelines.datasets.lookup import latest_version
from noria_pipelines.datasets.previews import read_preview
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.features.lookup import find_set, names_of, store_of
from noria_pipelines.market.interfaces import read_manifest

if TYPE_CHECKING:
    from noria_components.features.joining import Timeline


def lock(context: Context, code: str) -> FileLock:
    return context.lock(f"feature-set.{code}")


def refresh_stores(settings: Settings) -> None:
    """A chore of the portal, so that it does not matter how a version came."""
    with transaction(settings, writing=False) as session:
        sets = list(session.scalars(select(FeatureSet)))
    for one in sets:
        refresh(Context(settings, SERVICE_USER, one.workspace), one.code)


def refresh(context: Context, code: str) -> None:
    """The version before goes on serving if the latest cannot."""
    with lock(context, code):
        if (feature_set := find_set(context, code)) is None:
            return
        latest, problem = latest_version(context, feature_set.version.dataset) or feature_set.version, None
        try:
            if not store_of(context, code).exists():
                write(context, feature_set, feature_set.version)
            if latest.id != feature_set.version_id:
                require_fit(context, feature_set, latest)
                write(context, feature_set, latest)
                context.update(feature_set, version_id=latest.id)
        except (NoriaError, OSError, sqlite3.Error) as error:
            problem = f"Version {latest.number} is not in use. {error}"
        if problem != feature_set.problem:
            context.update(feature_set, problem=problem)


def link_stores(context: Context, model: Path, folder: Path) -> None:
    """A job keeps the stores that it began with, since a new version is a new file."""
    found = read_manifest(model).get("features")
    for one in Features(**found).sets if found else ():
        refresh(context, one.name)
        if (store := store_of(context, one.name)).exists():
            folder.mkdir(exist_ok=True)
            (folder / one.file).hardlink_to(store)


def require_fit(context: Context, feature_set: FeatureSet, version: DatasetVersion) -> None:
    """It reads only the notes on the version, so asking again and again costs little."""
    require_types(context, feature_set, version)
    if not (report := read_validation(context, version.dataset.code, version.number)).passed:
        raise Refusal(report.summary())


def require_types(context: Context, feature_set: FeatureSet, version: DatasetVersion) -> None:
    dataset, key = version.dataset, feature_set.key
    types = {one.name: one.type for one in read_preview(context, dataset.code, version.number).columns}
    wanted = {feature_set.time: ColumnType.DATETIME} | {
        one["name"]: one["type"] for one in feature_set.columns
    }
    require_columns(dataset.name, list(types), (key, *wanted), "The feature set needs it.")
    for name, kind in wanted.items():
        if types[name] != kind:
            fix = flag("--type", f"{name}={kind}")
            raise Refusal(f"{quoted(name)} is read as {types[name]}. Correct it, or store it with {fix}.")
    if types[key] is ColumnType.DATETIME:
        raise Refusal(f"The key {quoted(key)} holds times. Name the column that tells the entities apart.")


def timeline(context: Context, feature_set: FeatureSet, version: DatasetVersion) -> "Timeline":
    from noria_components.features.joining import Timeline

    table = load_content(context, version).table
    in_utc = any(one.utc for one in table.columns if one.name == feature_set.time)
    return Timeline(table.frame, feature_set.key, feature_set.time, "UTC" if in_utc else feature_set.timezone)


@apart
def write(context: Context, feature_set: FeatureSet, version: DatasetVersion) -> None:
    events = timeline(context, feature_set, version).stored(names_of(feature_set))
    write_store(store_of(context, feature_set.code), events)

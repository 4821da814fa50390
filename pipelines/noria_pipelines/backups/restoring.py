"""Restoring an archive into an empty home, and into the stores that this home's settings name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from noria_core.database.creation import create_missing
from noria_core.environments.building import ensure_for
from noria_core.errors import Conflict, NoriaError, Refusal, TooLarge
from noria_core.files import write_atomically
from noria_core.gateway.snapshot import read_snapshot
from noria_core.home import Home
from noria_core.locks import try_lock
from noria_core.records import Record
from noria_core.removal import remove
from noria_core.settings import Service, Settings
from noria_core.stores import Database, database_of, databases
from noria_pipelines.backups import archive, postgresql
from noria_pipelines.backups.carried import carry_over
from noria_pipelines.backups.engines import copy_in, engine_of
from noria_pipelines.backups.objects import objects_sent, require_no_artifacts
from noria_pipelines.own_stores import note_storage

_SCRATCH = ".restoring"
_MAY_BE_THERE = {"settings.toml", "backups", "run", "lost+found", _SCRATCH}


class Restored(Record):
    home: Path
    made_at: datetime
    files: int
    settings_left_out: list[str]
    problems: list[str]


def restore(settings: Settings, file: Path) -> Restored:
    """All or nothing. The next `noria up` migrates what an earlier release wrote."""
    home = settings.paths
    try:
        manifest = archive.read_manifest(file)
        _require_fit(settings, manifest)
        with _scratch_in(home, file) as scratch:
            _require_room(home, manifest)
            _require_empty_stores(settings)
            archive.unpack(file, scratch)
            left_out = _put_in_place(settings, manifest, scratch)
    except OSError as error:
        raise NoriaError(f"The restore into {home.root} failed: {error}.") from error
    return Restored(
        home=home.root,
        made_at=manifest.made_at,
        files=manifest.files,
        settings_left_out=left_out,
        problems=list(_build_environments(home)),
    )


def _require_fit(settings: Settings, manifest: archive.Manifest) -> None:
    if manifest.engine == "postgresql" and not settings.database_url:
        raise Refusal("This backup is of PostgreSQL. Set database_url to a database that is new or empty.")
    if manifest.engine == "sqlite" and settings.database_url:
        raise Refusal("This backup is of SQLite. Restore it without database_url, and then run `noria move`.")
    if Service.LABEL_STUDIO in manifest.databases and settings.label_studio_url:
        raise Refusal("This backup holds Noria's own Label Studio. Restore it without label_studio_url.")


@contextmanager
def _scratch_in(home: Home, file: Path) -> Iterator[Path]:
    there = {path.name for path in home.root.glob("*") if path != file.resolve()}
    if others := sorted(there - _MAY_BE_THERE):
        raise Conflict(
            f"{home.root} is not empty (it holds {others[0]}), and a restore replaces nothing. "
            "Set NORIA_HOME to a new folder, or move this one away."
        )
    home.root.mkdir(parents=True, exist_ok=True)
    home.root.chmod(0o700)
    if not (held := try_lock(home.run / "restore.lock")):
        raise Conflict(f"Another restore into {home.root} is running.")
    with held:
        remove(scratch := home.root / _SCRATCH)
        try:
            yield scratch
        finally:
            remove(scratch)


def _require_room(home: Home, manifest: archive.Manifest) -> None:
    if manifest.size > (free := shutil.disk_usage(home.root).free):
        raise TooLarge(
            f"The backup unpacks to {manifest.size / 1e9:,.1f} GB, and {home.root} has {free / 1e9:,.1f} GB "
            "free. Set NORIA_HOME to a folder on a larger disk."
        )


def _require_empty_stores(settings: Settings) -> None:
    require_no_artifacts(settings)
    create_missing(settings)
    for database in databases(settings):
        if database.url and not postgresql.is_empty(database):
            raise Conflict(
                f"The database {database.name} holds tables, and a restore replaces nothing. "
                "Give database_url another name, or drop that database."
            )


def _put_in_place(settings: Settings, manifest: archive.Manifest, scratch: Path) -> list[str]:
    home, unpacked = settings.paths, Home(scratch / archive.HOME)
    unpacked.check_format()
    left_out = carry_over(unpacked.settings_file, home.settings_file)
    staged = settings.model_copy(update={"home": unpacked.root})
    with objects_sent(staged), _loaded(staged, manifest, scratch / archive.DATABASES):
        note_storage(staged)
        # Or a power cut could leave the names without the content.
        os.sync()
        entries = list(unpacked.root.iterdir())
        if clash := [entry.name for entry in entries if (home.root / entry.name).exists()]:
            raise Conflict(f"{home.root} holds {clash[0]}, and so does the backup. Nothing was restored.")
        for entry in entries:
            entry.rename(home.root / entry.name)
    return left_out


@contextmanager
def _loaded(settings: Settings, manifest: archive.Manifest, copies: Path) -> Iterator[None]:
    """An error empties PostgreSQL's databases again, so that the next try finds them as this one did."""
    with ExitStack() as undoing:
        for service, stamp in manifest.databases.items():
            database = database_of(settings, service)
            engine_of(database).load(database, copy := copy_in(copies, database))
            if database.url:
                undoing.callback(_empty_again, database)
            copy.unlink()
            if stamp:
                write_atomically(database.stamp, stamp)
        yield
        undoing.pop_all()


def _empty_again(database: Database) -> None:
    with suppress(NoriaError):
        postgresql.empty(database)


def _build_environments(home: Home) -> Iterator[str]:
    """No archive holds them, and the gateway cannot wait for a build."""
    for route in read_snapshot(home).routes:
        for number, folder in route.versions.items():
            try:
                ensure_for(home.root / folder)
            except (NoriaError, OSError) as error:
                yield f"Version {number} of {route.name} cannot answer until it is published again. {error}"

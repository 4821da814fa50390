"""Backing up an installation, running or not.

While Noria's database takes no write, the tools' databases are pinned and the files are linked. So the
archive holds what a power cut at that moment would have left, and every step can run twice.
"""

import errno
import fcntl
import io
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.home import Home
from noria_core.locks import lock
from noria_core.records import Record
from noria_core.removal import remove
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Service, Settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups import archive, sqlite
from noria_pipelines.backups.engines import copy_in, engine_of, exists
from noria_pipelines.backups.mirror import CHANGING_DATABASES, Mirror
from noria_pipelines.backups.objects import stored_objects
from noria_pipelines.own_stores import require_own_stores

TIME_IN_NAMES = "%Y%m%dT%H%M%SZ"
_SMALL_BYTES, _SPARED_BYTES = 64 << 20, 1 << 30


class Backup(Record):
    file: Path
    made_at: datetime
    size: int
    """Of the archive, in bytes."""
    files: int
    paused_s: float
    """For how long writes to Noria's database waited."""
    left_out: list[str]


class _Moment(Record):
    at: datetime
    paused_s: float
    stamps: dict[Service, str | None]


def backups_folder(settings: Settings) -> Path:
    return settings.paths.root / (settings.backup_folder or Path("backups")).expanduser()


def one_at_a_time(home: Home) -> IO[bytes]:
    """The lock of a backup. An upgrade holds it too, since half-migrated stores are not worth keeping."""
    return lock(home.run / "backup.lock")


def back_up(settings: Settings, file: Path | None = None) -> Backup:
    """To `file`, which must be new, or under a name of its own in a folder."""
    _require_installation(settings)
    place = (file or backups_folder(settings)).absolute()
    if file is None or place.is_dir():
        place /= f"noria-{now():{TIME_IN_NAMES}}{archive.SUFFIX}"
    if file and not place.parent.is_dir():
        raise NotFound(f"There is no folder {place.parent}. Make it, or name a file in another.")
    with one_at_a_time(settings.paths):
        if place.exists():
            raise Conflict(f"{place} exists already, and a backup replaces no file. Name another.")
        return write_backup(settings, place)


def write_backup(settings: Settings, file: Path) -> Backup:
    """The file appears when it is whole. The caller holds `one_at_a_time`."""
    home, scratch = settings.paths, settings.paths.run / "backup"
    if home.upgrade.exists():
        raise Conflict(
            "An upgrade was interrupted, so the databases are half migrated. Run `noria up` first."
        )
    _require_every_store(settings)
    try:
        with lock(home.run / "gc.lock", fcntl.LOCK_SH), _drafted(home, file) as (draft, stream):
            remove(scratch)
            (scratch / archive.DATABASES).mkdir(0o700, parents=True)
            mirror = Mirror(home.root, scratch / archive.HOME, but=[backups_folder(settings), draft, file])
            manifest, paused_s = _write(settings, mirror, scratch, stream)
    except OSError as error:
        raise NoriaError(f"The backup to {file} failed: {error}. Nothing was kept of it.") from error
    finally:
        remove(scratch)
    return Backup(
        file=file,
        made_at=manifest.made_at,
        size=file.stat().st_size,
        files=manifest.files,
        paused_s=paused_s,
        left_out=[os.fsencode(path).decode(errors="replace") for path in mirror.left_out],
    )


def _require_installation(settings: Settings) -> None:
    home = settings.paths
    home.check_format()
    if settings.url:
        raise Refusal(f"A backup is made on the machine that runs Noria, and NORIA_URL names {settings.url}.")
    if not (home.secrets_file.exists() and exists(database_of(settings, Service.PORTAL))):
        raise NotFound(f"{home.root} holds no installation to back up. Set NORIA_HOME to the folder of one.")


def _require_every_store(settings: Settings) -> None:
    """An archive that quietly lacks one would in time push out those that have it."""
    require_own_stores(settings)
    for database in databases(settings):
        if database.stamp.exists() and not exists(database):
            raise NoriaError(
                f"{database.file} is missing, and the backup would lack it. Put it back. "
                f"To begin again with an empty one, delete {database.stamp}."
            )


def _write(
    settings: Settings, mirror: Mirror, scratch: Path, stream: IO[bytes]
) -> tuple[archive.Manifest, float]:
    # Listed twice, so that an object which is deleted meanwhile fails the backup and is not just missed.
    objects = stored_objects(settings)
    mirror.update()
    moment = _hold_still(settings, mirror, scratch / archive.DATABASES)
    objects |= stored_objects(settings)
    _copy_changing_databases(settings.paths, scratch / archive.HOME)
    outside = [one for name, one in objects.items() if not (scratch / name).exists()]
    files, size = archive.measure(scratch, outside)
    manifest = archive.Manifest(
        release=version("noria"),
        made_at=moment.at,
        engine="postgresql" if settings.database_url else "sqlite",
        databases=moment.stamps,
        files=files,
        size=size,
    )
    archive.pack(stream, manifest, scratch, outside)
    return manifest, moment.paused_s


def _hold_still(settings: Settings, mirror: Mirror, copies: Path) -> _Moment:
    present = list(filter(exists, databases(settings)))
    stamps = {database.service: database.migrated_for() for database in present}
    with ExitStack() as pins:
        with ExitStack() as pause:
            # In the order in which a new dataset version takes them.
            for workspace in settings.paths.workspaces():
                pause.enter_context(Context(settings, SERVICE_USER, workspace).lock("datasets"))
            pause.enter_context(engine_of(present[0]).paused(present[0]))
            at, began = now(), time.monotonic()
            # Airflow's is first among the tools, so it takes no step for done that the others lack.
            savers = [pins.enter_context(engine_of(one).pinned(one)) for one in present]
            mirror.update()
        paused_s = round(time.monotonic() - began, 3)
        for database, save in zip(present, savers, strict=True):
            save(copy_in(copies, database))
    return _Moment(at=at, paused_s=paused_s, stamps=stamps)


def _copy_changing_databases(home: Home, mirrored: Path) -> None:
    """One that has been deleted meanwhile changes no more, so its link will do."""
    for link in [link for pattern in CHANGING_DATABASES for link in mirrored.glob(pattern)]:
        if (file := home.root / link.relative_to(mirrored)).exists():
            link.unlink()
            sqlite.save(file, link)


class _Sparing(io.FileIO):
    """An archive that does not fit must not fill the disk that the services write to, at every try."""

    def write(self, content: Any, /) -> int:
        disk = os.fstatvfs(self.fileno())
        if self.tell() > _SMALL_BYTES and disk.f_bavail * disk.f_frsize < _SPARED_BYTES:
            raise OSError(errno.ENOSPC, "It would fill the home folder's disk. Choose a folder on another")
        return super().write(content)


@contextmanager
def _drafted(home: Home, file: Path) -> Iterator[tuple[Path, IO[bytes]]]:
    """For its owner alone, since it holds the secrets. A draft that a killed backup left goes first."""
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    for left in file.parent.glob(".*.noria-draft"):
        with suppress(OSError), left.open("r+b") as abandoned:
            fcntl.flock(abandoned, fcntl.LOCK_EX | fcntl.LOCK_NB)
            left.unlink()
    draft = file.with_name(f".{os.urandom(8).hex()}.noria-draft")
    raw = _Sparing if file.parent.stat().st_dev == home.root.stat().st_dev else io.FileIO
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with io.BufferedWriter(raw(descriptor, "wb"), 1 << 20) as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            yield draft, stream
            stream.flush()
            os.fsync(stream.fileno())
            draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)

"""A disk of the drill's own that fills, and a database of its own that is cut off."""

import errno
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg import sql

from noria_core.settings import Settings
from noria_core.stores import databases

# Only what is used takes memory.
_SIZE = 8 << 30
_STEP = 4 << 20


@contextmanager
def own_disk(folder: Path) -> Iterator[bool]:
    """A tmpfs on `folder`. False where this user may not mount one."""
    is_mounted = _mount("--types", "tmpfs", "--options", f"size={_SIZE}", "tmpfs", folder)
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full_disk(folder: Path) -> Iterator[None]:
    """The tmpfs shrinks to little more than it holds, which is quick, and a file takes the rest."""
    if not any(_resize(folder, shutil.disk_usage(folder).used + _STEP) for _ in range(20)):
        raise OSError(f"The tmpfs on {folder} cannot be resized.")
    filler = folder / "filler"
    try:
        _fill(filler)
        yield
    finally:
        filler.unlink(missing_ok=True)
        _resize(folder, _SIZE)


@contextmanager
def cut_databases(settings: Settings) -> Iterator[None]:
    """PostgreSQL drops each connection to the installation's databases, and takes no new one."""
    names = [database.name.rpartition("/")[2] for database in databases(settings)]
    with psycopg.connect(str(settings.database_url), dbname="postgres", autocommit=True) as server:

        def allow(allowed: bool) -> None:
            for name in map(sql.Identifier, names):
                server.execute(sql.SQL("ALTER DATABASE {} ALLOW_CONNECTIONS {}").format(name, allowed))

        allow(False)
        try:
            ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ANY(%s)"
            server.execute(ending, [names])
            yield
        finally:
            allow(True)


def _fill(file: Path) -> None:
    try:
        with file.open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(_STEP))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


def _resize(folder: Path, size: int) -> bool:
    return _mount("--options", f"remount,size={size}", folder)


def _mount(*arguments: str | Path) -> bool:
    return subprocess.run(["mount", *arguments], capture_output=True).returncode == 0

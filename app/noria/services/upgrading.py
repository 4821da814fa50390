"""Migrating the four databases to this release, after a backup: all of them, or none."""

import hashlib
import subprocess
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from noria.services import logs, processes
from noria.services.program import Program, Setup, save_programs
from noria_core.database.creation import create_missing
from noria_core.database.migration import is_outdated, upgrade
from noria_core.errors import NoriaError
from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.settings import Service, Settings
from noria_core.stores import Database, databases
from noria_pipelines.backups import undoing
from noria_pipelines.backups.archive import SUFFIX
from noria_pipelines.backups.engines import exists
from noria_pipelines.backups.making import backups_folder, one_at_a_time, write_backup
from noria_pipelines.moving import claims
from noria_pipelines.own_stores import note_storage, require_own_stores

NAME = "upgrade"


def open_stores(settings: Settings, on_event: Callable[[str], None]) -> None:
    """Make the databases that are missing, undo an upgrade that was cut short, and refuse a newer one."""
    require_own_stores(settings)
    create_missing(settings)
    claims.settle(settings)
    if undoing.undo(settings):
        on_event("An upgrade was interrupted. The databases are again as they were before it.")
    is_outdated(settings)
    note_storage(settings)


def migrate(settings: Settings, programs: list[Program], on_event: Callable[[str], None]) -> None:
    """Nothing of this home may be running. A tool's first migration is left to its own start."""
    home, stores = settings.paths, {str(one.stamp): one for one in databases(settings) if exists(one)}
    pending = {setup.stamp: (setup, one) for one in programs for setup in one.setups if not setup.is_done()}
    due = {stamp: step for stamp, step in pending.items() if stamp in stores and _is_upgrade(step[0])}
    own = [one for one in stores.values() if one.service is Service.PORTAL and is_outdated(settings)]
    if not (due or own):
        return upgrade(settings)
    # `noria status` reads them as soon as any process of this home runs.
    save_programs(home, programs)
    with one_at_a_time(home):
        archive = backups_folder(settings) / _archive_before(setup for setup, _ in due.values())
        on_event(f"Backing up to {archive} before the upgrade")
        write_backup(settings, archive)
        upgraded = {program.service for _, program in due.values()}
        steps = [step for step in pending.values() if step[1].service in upgraded]
        return _all_or_none(settings, [*own, *(stores[stamp] for stamp in due)], steps, on_event)


def _archive_before(migrations: Iterable[Setup]) -> str:
    """Only another try of the same upgrade may replace it, since it is the one way back."""
    tools = hashlib.sha256(" ".join(one.version for one in migrations).encode()).hexdigest()
    return f"noria-before-{version('noria')}-{tools[:8]}{SUFFIX}"


def _is_upgrade(setup: Setup) -> bool:
    """A database has no stamp under a server's new name. Those of its earlier names then speak for it."""
    stamp = Path(setup.stamp)
    earlier = {one.read_text(encoding="utf-8") for one in stamp.parent.glob("migrated-*")}
    return stamp.exists() or (bool(earlier) and setup.version not in earlier)


def _all_or_none(
    settings: Settings,
    changing: list[Database],
    steps: list[tuple[Setup, Program]],
    on_event: Callable[[str], None],
) -> None:
    try:
        with undoing.until_done(settings, changing):
            for setup, program in steps:
                on_event(setup.title)
                run_setup(settings.paths, setup, program)
            upgrade(settings)
    except BaseException as error:
        processes.end(lambda: processes.of_program(settings.paths, NAME), patience=2)
        try:
            undoing.undo(settings)
        except (NoriaError, OSError) as second:
            raise NoriaError(
                f"The upgrade failed. {error}\nPutting the databases back failed too. {second}\n"
                f"Their copies are in {settings.paths.upgrade}. Keep it, mend the cause and run `noria up`."
            ) from error
        if not isinstance(error, Exception):
            raise
        raise NoriaError(
            f"The upgrade failed. {error}\nEvery database is as it was before, and nothing was started. "
            "`noria up` tries again, and the earlier release still opens this home."
        ) from error


def run_setup(home: Home, setup: Setup, program: Program) -> None:
    home.logs.mkdir(exist_ok=True)
    Path(setup.stamp).unlink(missing_ok=True)
    with (file := logs.log_file(home, NAME)).open("wb") as log:
        for command in setup.commands:
            environment = setup.environment | processes.marks(home, NAME)
            if code := subprocess.call(
                command,
                cwd=program.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                umask=0o077,
            ):
                lines = "\n".join(f"  {line.text}" for line in logs.last_lines(file, 20))
                raise NoriaError(f"{setup.title} ended with exit code {code}. The end of {file}:\n{lines}")
    write_atomically(Path(setup.stamp), setup.version)

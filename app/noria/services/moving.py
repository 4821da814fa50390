"""Moves this home's stores to where another settings file says, and makes that file the home's own.

The old stores are only read. Until the last step, a failure or a kill leaves the installation as it was.
"""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from noria.services import ports, processes, stack, supervisor, upgrading
from noria.services.program import Program, save_programs
from noria_core.database.base import now
from noria_core.database.migration import is_current, upgrade
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.files import write_atomically
from noria_core.locks import lock, try_lock
from noria_core.records import Record
from noria_core.settings import Service, Settings, read_settings
from noria_core.stores import database_of, databases
from noria_pipelines.backups.making import TIME_IN_NAMES, one_at_a_time
from noria_pipelines.moving import claims, embedded, objects
from noria_pipelines.own_stores import note_storage

Say = Callable[[str], None]
_PLACES = {"database_url", "storage"}


class Moved(Record):
    rows: int
    files: int
    mended: int
    kept_in: Path
    settings_dropped: list[str]
    was_running: bool


def move(current: Settings, file: Path, say: Say) -> Moved:
    """The services are down afterwards. After a failure, they run again if they did."""
    source, target = _source(current), _target(current, file)
    _require_movable(source, target, file)
    text = file.read_text(encoding="utf-8-sig")
    if not (alone := try_lock(source.paths.run / "move.lock")):
        raise Conflict(f"Another move of {source.paths.root} is running.")
    with alone:
        return _Move(current, source, target, say).run(text)


def _source(current: Settings) -> Settings:
    """The stores that are really in use, also where the new ones have been written into the settings."""
    home = current.paths
    home.check_format()
    if current.url:
        raise Refusal(f"A move is made on the machine that runs Noria, and NORIA_URL names {current.url}.")
    if not (home.secrets_file.exists() and (current.database_url or home.database_file.exists())):
        raise NotFound(
            f"{home.root} holds no installation to move. For a new one, copy the file to "
            f"{home.settings_file} and run `noria up`."
        )
    own = {"database_url": home.database_file.exists(), "storage": embedded.has_artifacts(current)}
    return current.model_copy(update={name: None for name, is_own in own.items() if is_own})


def _target(current: Settings, file: Path) -> Settings:
    if not file.is_file():
        raise NotFound(f"{file} is not a file. Name the settings that this installation is to have.")
    return read_settings(file, current.home)


def _require_movable(source: Settings, target: Settings, file: Path) -> None:
    if not (target.database_url or target.storage):
        raise Refusal(f"{file} sets neither database_url nor storage, so there is nothing to move.")
    if source.label_studio_url != target.label_studio_url:
        raise Refusal("A move keeps its Label Studio. Give label_studio_url as it is now.")
    before, after = (database_of(one, Service.PORTAL).name for one in (source, target))
    old, new = (one.storage.url.rstrip("/") if one.storage else None for one in (source, target))
    for now_in, wanted in ((source.database_url and before, after), (old, new)):
        if now_in and now_in != wanted:
            raise Refusal(
                f"This installation is in {now_in}, and {file} must say so too. "
                "To change servers, use `noria backup` and `noria restore`."
            )


class _Move:
    def __init__(self, current: Settings, source: Settings, target: Settings, say: Say) -> None:
        self._source, self._target, self._say, self._home = source, target, say, source.paths
        self._moves_databases = bool(target.database_url and not source.database_url)
        self._was_running = bool(supervisor.states(self._home))
        self._running_as = stack.as_running(current)
        self._programs: list[Program] = []
        self._rows = self._mended = 0

    def run(self, text: str) -> Moved:
        self._check_servers()
        with ExitStack() as held:
            with self._undone_on_failure(held):
                self._make_tables()
                self._stop(held)
                self._copy_databases()
                if self._target.storage:
                    self._say(f"Sending datasets and artifacts to {self._target.storage.url}")
                files = objects.send_objects(self._target)
                kept = self._replace_settings(text)
            embedded.set_aside(self._target, kept)
            note_storage(self._target)
            claims.settle(self._target)
        return Moved(
            rows=self._rows,
            files=files,
            mended=self._mended,
            kept_in=kept,
            settings_dropped=sorted(self._source.model_fields_set - self._target.model_fields_set - _PLACES),
            was_running=self._was_running,
        )

    def _check_servers(self) -> None:
        """All that can be refused while the installation goes on working."""
        if self._target.redis_url:
            _require_redis(str(self._target.redis_url))
        if not self._source.storage:
            objects.require_room(self._target)
        if self._moves_databases:
            self._programs = stack.programs_of(self._target)
            self._require_this_release(self._programs)
            # Those of a move that was killed.
            self._end_migrations()
            claims.claim(self._target)

    def _require_this_release(self, programs: list[Program]) -> None:
        wanted = {setup.stamp: setup.version for program in programs for setup in program.setups}
        pairs = list(zip(databases(self._source), databases(self._target), strict=True))[1:]
        are_current = all(old.migrated_for() == wanted[str(new.stamp)] for old, new in pairs)
        if self._home.upgrade.exists() or not (are_current and is_current(self._source)):
            raise Refusal("The databases are not yet this release's. Run `noria up` once, and then move.")

    @contextmanager
    def _undone_on_failure(self, held: ExitStack) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._end_migrations()
            if self._moves_databases:
                # If the server is away, the next try empties them.
                with suppress(NoriaError):
                    claims.give_up(self._target)
            held.close()
            self._start_again()
            if isinstance(error, NoriaError):
                raise type(error)(
                    f"{error}\nNothing was moved, and the installation is as it was."
                ) from error
            raise

    def _end_migrations(self) -> None:
        processes.end(lambda: processes.of_program(self._home, upgrading.NAME), patience=2)

    def _start_again(self) -> None:
        if self._was_running and not supervisor.states(self._home):
            try:
                stack.up(self._running_as, self._say)
            except NoriaError as error:
                self._say(f"The services did not start again. {error}")

    def _make_tables(self) -> None:
        """Beside the running services, since it takes longer than the copy."""
        if not self._moves_databases:
            return
        if not self._was_running:
            save_programs(self._home, self._programs)
        upgrade(self._target)
        for program in self._programs:
            while setup := program.pending_setup():
                self._say(setup.title)
                upgrading.run_setup(self._home, setup, program)

    def _stop(self, held: ExitStack) -> None:
        held.enter_context(one_at_a_time(self._home))
        held.enter_context(lock(self._home.run / "gc.lock", fcntl.LOCK_SH))
        if self._was_running:
            self._say("Stopping the services")
        stack.down(self._source)
        held.enter_context(stack.services_lock(self._home))
        if processes.of_services(self._home):
            raise Conflict("The services were started again. Stop what starts them, such as systemd.")
        ports.require_free(self._target)

    def _copy_databases(self) -> None:
        if not self._moves_databases:
            return
        # It imports psycopg, which a move to S3 alone does without.
        from noria_pipelines.moving.tables import copy_tables

        for database in databases(self._target):
            self._say(f"Copying {database.file.name} to {database.name}")
            copied = copy_tables(database.file, database)
            self._rows, self._mended = self._rows + copied.rows, self._mended + copied.mended

    def _replace_settings(self, text: str) -> Path:
        own, kept = self._home.settings_file, self._home.root / "before-move" / f"{now():{TIME_IN_NAMES}}"
        write_atomically(kept / own.name, own.read_text(encoding="utf-8") if own.exists() else "")
        write_atomically(own, text)
        return kept


def _require_redis(url: str) -> None:
    from noria_plugins.nodes import broker

    try:
        with broker.connect(url) as client:
            client.ping()
    except broker.FAILURES as error:
        raise NoriaError(f"Redis cannot be reached: {error} Check the setting redis_url.") from error

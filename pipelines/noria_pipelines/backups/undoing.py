"""The databases as they were before a migration, kept until all migrations have ended.

A release may find the folder that a later one left, so its layout never changes.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import TypeAdapter

from noria_core.errors import Conflict
from noria_core.files import flush_to_disk, staged_folder, write_atomically
from noria_core.home import Home
from noria_core.records import Record
from noria_core.removal import remove
from noria_core.settings import Service, Settings
from noria_core.stores import Database, database_of
from noria_pipelines.backups.engines import copy_in, engine_of

_LIST = "databases.json"


class _Kept(Record):
    name: str
    stamp: str | None


_ALL_KEPT = TypeAdapter(dict[Service, _Kept])


@contextmanager
def until_done(settings: Settings, changing: list[Database]) -> Iterator[None]:
    """Unless the block ends well, `undo` puts these databases back. Nothing else may be using them."""
    home = settings.paths
    remove(*home.root.glob(f".{home.upgrade.name}.*"))
    with staged_folder(home.upgrade) as draft:
        for database in changing:
            with engine_of(database).pinned(database) as save:
                save(copy_in(draft, database))
        kept = {one.service: _Kept(name=one.name, stamp=one.migrated_for()) for one in changing}
        write_atomically(draft / _LIST, _ALL_KEPT.dump_json(kept).decode())
    flush_to_disk(home.root)
    yield
    _forget(home)


def undo(settings: Settings) -> bool:
    """False if no upgrade was left unfinished. If this is cut short too, the next call does it all again."""
    home = settings.paths
    if not home.upgrade.exists():
        return False
    for service, kept in _ALL_KEPT.validate_json((home.upgrade / _LIST).read_bytes()).items():
        if (database := database_of(settings, service)).name != kept.name:
            raise Conflict(
                f"An upgrade of the database {kept.name} was interrupted, and the settings now name "
                f"{database.name}. Set database_url as it was, and run `noria up` again."
            )
        engine_of(database).load(database, copy_in(home.upgrade, database))
        if kept.stamp:
            write_atomically(database.stamp, kept.stamp)
        else:
            database.stamp.unlink(missing_ok=True)
    _forget(home)
    return True


def _forget(home: Home) -> None:
    """In one step that lasts: were the folder to come back, it would undo all that was done since."""
    remove(gone := home.run / "upgraded")
    home.upgrade.rename(gone)
    flush_to_disk(home.root)
    remove(gone)

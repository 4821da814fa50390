"""Refusing settings that name other stores than those which hold this home's data."""

from pathlib import Path

from noria_core.database.creation import is_on_the_server
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.settings import Service, Settings
from noria_core.stores import Database, database_of
from noria_pipelines.backups import postgresql
from noria_pipelines.moving.embedded import has_artifacts


def require_own_stores(settings: Settings) -> None:
    """Empty stores beside the files of full ones would hand out their ids and versions a second time."""
    require_own_database(settings)
    require_own_storage(settings)


def require_own_database(settings: Settings) -> None:
    home, own = settings.paths, database_of(settings, Service.PORTAL)
    if own.url and own.file.exists():
        raise Refusal(
            "The setting database_url names PostgreSQL, and this home's data are in SQLite. "
            f"To move them, run `noria move {home.settings_file}`."
        )
    stamps = [one.name for one in home.service(Service.AIRFLOW).glob("migrated*") if not one.suffix]
    if not stamps or own.file.exists():
        return
    if not own.url and stamps != ["migrated"]:
        raise Refusal(f"This home's data are in PostgreSQL. Set database_url again in {home.settings_file}.")
    # An undoing that was cut short leaves it empty, and has the copy to fill it from.
    if not (home.upgrade.exists() or _has_tables(own)):
        raise Refusal(
            f"This home has been in use, and its database {own.name} is missing or empty. Check the setting "
            "database_url, put the database back, or restore a backup into a new home folder."
        )


def require_own_storage(settings: Settings) -> None:
    """A shell lacks the variables of a service manager, and would quietly leave out what is in S3."""
    home, note = settings.paths, _note(settings)
    if has_artifacts(settings):
        if settings.storage:
            raise Refusal(
                "The setting storage names S3, and this home holds MLflow's artifacts itself. "
                f"To move them, run `noria move {home.settings_file}`."
            )
    elif note.exists() and (url := note.read_text(encoding="utf-8")) != _url_of(settings):
        raise Refusal(
            f"This home's files are in {url}. Name that as storage in {home.settings_file}, or in "
            f"NORIA_STORAGE. If they are in another place by now, or there are none yet, delete {note}."
        )


def note_storage(settings: Settings) -> None:
    if url := _url_of(settings):
        write_atomically(_note(settings), url)
    else:
        _note(settings).unlink(missing_ok=True)


def _has_tables(database: Database) -> bool:
    return bool(database.url) and is_on_the_server(database) and not postgresql.is_empty(database)


def _note(settings: Settings) -> Path:
    return settings.paths.root / "stored-in"


def _url_of(settings: Settings) -> str | None:
    return settings.storage.url.rstrip("/") if settings.storage else None

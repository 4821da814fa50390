"""Bringing the database to this release's schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy.exc import OperationalError

from noria_core.database.connection import engine_for
from noria_core.errors import NoriaError, Refusal
from noria_core.settings import Settings


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "noria_core.database:migrations")
    return config


def upgrade(settings: Settings) -> None:
    """Create or migrate the database. One that a newer release wrote is refused, untouched."""
    settings.paths.create()
    config = alembic_config()
    engine = engine_for(settings)
    if engine.dialect.name != "sqlite" or settings.paths.database_file.exists():
        _refuse_newer(settings, config)
    with FileLock(settings.paths.run / "migration.lock"):
        if engine.dialect.name == "sqlite":
            # The mode is stored in the file, and cannot be set inside a transaction.
            with engine.raw_connection() as raw:
                raw.cursor().execute("PRAGMA journal_mode = WAL").fetchall()
        with engine.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def is_current(settings: Settings) -> bool:
    """Whether it has this release's schema. One that a newer release wrote is refused."""
    config = alembic_config()
    return _refuse_newer(settings, config) == ScriptDirectory.from_config(config).get_current_head()


def is_outdated(settings: Settings) -> bool:
    """Whether an earlier release wrote it. One that a newer release wrote is refused."""
    if not (settings.database_url or settings.paths.database_file.exists()):
        return False
    config = alembic_config()
    return _refuse_newer(settings, config) not in (
        None,
        ScriptDirectory.from_config(config).get_current_head(),
    )


def _refuse_newer(settings: Settings, config: Config) -> str | None:
    try:
        with engine_for(settings, writing=False).connect() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
    except OperationalError as error:
        raise NoriaError(f"Noria's database cannot be reached: {error.orig}") from error
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if found is not None and found not in known:
        raise Refusal(
            f'The database was written by a newer release of Noria (schema "{found}"). '
            "Upgrade Noria, or set NORIA_HOME to another folder."
        )
    return found

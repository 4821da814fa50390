"""`make studio-tables`: writes down the SQLite database that Label Studio's migrations make.

A new home starts from that, and is spared some 400 migrations. Any that came later still run.
"""

import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from noria.services import label_studio
from noria_core.secrets import load_secrets
from noria_core.settings import Settings, load_settings

_TABLES = label_studio.PINS.with_name("tables.sql")
_HEADING = "-- Label Studio's database after its migrations. `make studio-tables` writes this file."
# Django fills these again after every `migrate`.
_REFILLED = ("auth_permission", "django_content_type")


def _migrated(settings: Settings) -> list[str]:
    settings.paths.create()
    (program,) = label_studio.prepare(settings, load_secrets(settings.paths))
    for setup in program.setups:
        for command in setup.commands:
            subprocess.run(command, cwd=program.folder, env=setup.environment, check=True)
    (file,) = Path(program.folder).glob("data/*.sqlite3")
    with closing(sqlite3.connect(file)) as database:
        for table in _REFILLED:
            database.execute(f"DELETE FROM {table}")
        return list(database.iterdump())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        statements = _migrated(load_settings().model_copy(update={"home": Path(home), "database_url": None}))
    _TABLES.write_text("\n".join([_HEADING, *statements, ""]), encoding="utf-8")

"""For state machines: moves that may be turned down, and the files that each history starts from."""

import shutil
import sqlite3
from contextlib import closing

from noria_core.errors import NoriaError, Refusal

DONE, REFUSED, AWAY = "done", "refused", "a service is away"


def stored(context):
    """Every row of the database, by its table."""
    with closing(sqlite3.connect(context.settings.paths.database_file)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables}


def attempt(use_case, context, *arguments):
    """How it went. One that is refused must leave the database as it was."""
    before = stored(context)
    try:
        use_case(context, *arguments)
    except Refusal:
        assert stored(context) == before
        return REFUSED
    except NoriaError as error:
        if "does not answer" not in str(error):
            raise
        return AWAY
    return DONE


def keep_models(context, folder):
    """Gives a function that puts back the model folders that a history has withdrawn."""
    models = context.settings.paths.root / "bentos"
    shutil.copytree(models, folder)

    def put_back():
        for kept in folder.iterdir():
            if not (models / kept.name).exists():
                shutil.copytree(kept, models / kept.name)

    return put_back


def spare_mlflow_s_pauses(monkeypatch):
    """Its client waits between its tries at a server that does not run."""
    for name in ("FACTOR", "JITTER"):
        monkeypatch.setenv(f"MLFLOW_HTTP_REQUEST_BACKOFF_{name}", "0")

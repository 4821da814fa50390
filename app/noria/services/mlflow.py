"""MLflow's server: workspaces on, SQLite, and artifacts that clients reach through it."""

import sqlite3
from contextlib import closing
from importlib.metadata import version

from noria.services.environment import service_environment
from noria.services.program import Program, Setup
from noria_core.collector import module_command
from noria_core.settings import HOST, Service, Settings

_MLFLOW = module_command("mlflow")
# Paths are relative to the folder, so that no character in the home's name is read as part of a URL.
_DATABASE = "mlflow.db"
_DATABASE_URL = f"sqlite:///{_DATABASE}"


def prepare(settings: Settings) -> list[Program]:
    folder = settings.paths.service(Service.MLFLOW)
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / _DATABASE)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    command = [
        *(*_MLFLOW, "server"),
        *("--host", HOST, "--port", str(settings.port_of(Service.MLFLOW)), "--workers", "1"),
        *("--backend-store-uri", _DATABASE_URL, "--artifacts-destination", "artifacts"),
        *("--enable-workspaces", "--app-name", "noria"),
    ]
    environment = service_environment(settings) | {
        # The job runner serves only the GenAI features, and takes a dozen processes.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        # It would let pages on any local port read with the user's cookie. Noria's guard takes its place.
        "MLFLOW_SERVER_DISABLE_SECURITY_MIDDLEWARE": "true",
    }
    migration = Setup(
        title="Preparing MLflow's database",
        commands=[[*_MLFLOW, "db", "upgrade", _DATABASE_URL]],
        environment=environment,
        stamp=str(folder / "migrated"),
        version=version("mlflow"),
    )
    return [Program(Service.MLFLOW, Service.MLFLOW, command, environment, str(folder), (migration,))]

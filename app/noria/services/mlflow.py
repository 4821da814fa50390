"""MLflow's server: workspaces on, SQLite, and artifacts that clients reach through it."""

import sqlite3
import sys
from contextlib import closing

from noria.services.environment import service_environment
from noria.services.program import Program
from noria_core.settings import HOST, Service, Settings

_DATABASE = "mlflow.db"


def prepare(settings: Settings) -> list[Program]:
    folder = settings.paths.service(Service.MLFLOW)
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / _DATABASE)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    # Paths are relative to the folder, so that no character in the home's name is read as part of a URL.
    command = [
        *(sys.executable, "-P", "-m", "mlflow", "server"),
        *("--host", HOST, "--port", str(settings.port_of(Service.MLFLOW)), "--workers", "1"),
        *("--backend-store-uri", f"sqlite:///{_DATABASE}", "--artifacts-destination", "artifacts"),
        "--enable-workspaces",
    ]
    # The job runner serves only the GenAI features, and takes a dozen processes.
    environment = service_environment(settings) | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return [Program(Service.MLFLOW, Service.MLFLOW, command, environment, str(folder))]

"""MLflow's server: workspaces on, and artifacts that clients reach through it."""

import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from noria.services.environment import service_environment
from noria.services.program import Program, Setup
from noria_core.collector import module_command
from noria_core.settings import HOST, Bucket, Service, Settings
from noria_core.stores import Database, artifacts, database_of

_MLFLOW = module_command("mlflow")


def prepare(settings: Settings) -> list[Program]:
    folder = settings.paths.service(Service.MLFLOW)
    folder.mkdir(exist_ok=True)
    database = database_of(settings, Service.MLFLOW)
    database_url, password = _connection(database)
    destination, keys = _destination(artifacts(settings))
    command = [
        *(*_MLFLOW, "server"),
        *("--host", HOST, "--port", str(settings.port_of(Service.MLFLOW)), "--workers", "1"),
        *("--backend-store-uri", database_url, "--artifacts-destination", destination),
        *("--enable-workspaces", "--app-name", "noria"),
    ]
    environment = (
        service_environment(settings)
        | password
        | keys
        | {
            # The job runner serves only the GenAI features, and takes a dozen processes.
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "MLFLOW_ENABLE_AI_GATEWAY": "false",
            # It would let pages on any local port read with the user's cookie. Noria's guard takes its place.
            "MLFLOW_SERVER_DISABLE_SECURITY_MIDDLEWARE": "true",
        }
    )
    migration = Setup(
        title="Preparing MLflow's database",
        commands=[[*_MLFLOW, "db", "upgrade", database_url]],
        environment=environment,
        stamp=str(database.stamp),
        version=version("mlflow"),
    )
    return [Program(Service.MLFLOW, Service.MLFLOW, command, environment, str(folder), (migration,))]


def _connection(database: Database) -> tuple[str, dict[str, str]]:
    if database.url:
        return database.for_a_command()
    with closing(sqlite3.connect(database.file)) as file:
        file.execute("PRAGMA journal_mode=WAL")
    # Paths are relative to the folder, so that no character in the home's name is read as part of a URL.
    return f"sqlite:///{database.file.name}", {}


def _destination(root: Path | Bucket) -> tuple[str, dict[str, str]]:
    """Only the server reaches S3, so clients need no keys."""
    if isinstance(root, Path):
        return root.name, {}
    variables = {
        "MLFLOW_S3_ENDPOINT_URL": root.endpoint,
        "AWS_DEFAULT_REGION": root.region,
        "AWS_ACCESS_KEY_ID": root.access_key,
        "AWS_SECRET_ACCESS_KEY": root.secret_key,
    }
    # The user's own session does not go with these keys.
    no_session = {"AWS_SESSION_TOKEN": ""} if root.access_key else {}
    return root.url, {name: value for name, value in variables.items() if value} | no_session

"""Airflow's four programs and their configuration. `airflow standalone` would listen on every interface."""

import json
import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from noria.services.environment import service_environment
from noria.services.program import STOP_SECONDS, Program, Setup
from noria_core.collector import module_command
from noria_core.errors import NoriaError
from noria_core.secrets import Secrets
from noria_core.settings import HOST, Service, Settings
from noria_core.stores import Database, database_of

_PARSING_LOGS = "parsing-logs"
_AIRFLOW = module_command("airflow")
_PRELOADED_AIRFLOW = [sys.executable, "-P", "-m", "noria.services.preloading"]
_COMMANDS = {
    "airflow-api": [*_AIRFLOW, "api-server"],
    "airflow-scheduler": [*_PRELOADED_AIRFLOW, "scheduler", "--skip-serve-logs"],
    "airflow-dag-processor": [*_PRELOADED_AIRFLOW, "dag-processor"],
    "airflow-triggerer": [*_PRELOADED_AIRFLOW, "triggerer", "--skip-serve-logs"],
}
# The triggerer always lingers for ten seconds, and its triggers are safe in the database.
_STOP_SECONDS = {"airflow-triggerer": 2}

_BEHAVIOUR = {
    "CORE__EXECUTOR": "noria_plugins.airflow.executor.LocalExecutor",
    # Every worker is forked at the start. Tasks that wait are deferred, so few are needed.
    "CORE__PARALLELISM": "4",
    "CORE__LOAD_EXAMPLES": "False",
    "CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    # The default asks DNS for the machine's full name.
    "CORE__HOSTNAME_CALLABLE": "socket.gethostname",
    # The trigger form lists the inbox as it was when the DAG was last parsed and stored.
    "CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "25",
    # A worker notices this late that its task has deferred. Triggers wait for longer before they fire.
    "WORKERS__MIN_HEARTBEAT_INTERVAL": "2",
    "DAG_PROCESSOR__PARSING_PROCESSES": "1",
    "DAG_PROCESSOR__PRINT_STATS_INTERVAL": "0",
    # Each step of a run waits up to this long. A shorter sleep costs CPU all day.
    "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "1",
    # A task that has lost touch with the API server is retried after this long.
    "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    # A task outlasts a restart of the API server, and goes on soon after it.
    "WORKERS__EXECUTION_API_RETRIES": "30",
    "WORKERS__EXECUTION_API_RETRY_WAIT_MAX": "3",
    # A busy machine is no reason to give up on a request or an import.
    "WORKERS__EXECUTION_API_TIMEOUT": "30",
    "CORE__DAGBAG_IMPORT_TIMEOUT": "120",
    "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "150",
    "API__INSTANCE_NAME": "Noria",
    # That page loads its scripts from a CDN.
    "API__ENABLE_SWAGGER_UI": "False",
    "LOGGING__COLORED_CONSOLE_LOG": "False",
    "LOGGING__FILE_TASK_HANDLER_NEW_FOLDER_PERMISSIONS": "0o700",
    "LOGGING__FILE_TASK_HANDLER_NEW_FILE_PERMISSIONS": "0o600",
}


def dags_folder() -> Path:
    """Found without importing the package, which would import Airflow."""
    spec = find_spec("noria_dags")
    if spec is None or spec.origin is None:
        raise NoriaError("The package noria_dags is missing. Install Noria again.")
    return Path(spec.origin).parent


def prepare(settings: Settings, secrets: Secrets) -> list[Program]:
    folder = settings.paths.service(Service.AIRFLOW)
    folder.mkdir(exist_ok=True)
    settings.paths.dags.mkdir(exist_ok=True)
    # Where there is no such file, Airflow writes one that freezes this release's defaults.
    (folder / "airflow.cfg").touch(mode=0o600)
    # Airflow adds a folder a day here and never removes one.
    shutil.rmtree(folder / _PARSING_LOGS, ignore_errors=True)
    database = database_of(settings, Service.AIRFLOW)
    options = _BEHAVIOUR | _places(settings, folder) | _connection(database) | _sign_in(secrets)
    environment = (
        service_environment(settings)
        | {"AIRFLOW_HOME": str(folder)}
        | {f"AIRFLOW__{name}": value for name, value in options.items()}
    )
    mending = [] if database.url else [[sys.executable, "-P", "-m", "noria.services.trigger_ids"]]
    migration = Setup(
        title="Preparing Airflow's database",
        commands=[[*_AIRFLOW, "db", "migrate"], *mending],
        environment=environment,
        stamp=str(database.stamp),
        version=version("apache-airflow-core"),
    )
    return [
        Program(
            name,
            Service.AIRFLOW,
            command,
            environment,
            str(folder),
            (migration,),
            _STOP_SECONDS.get(name, STOP_SECONDS),
        )
        for name, command in _COMMANDS.items()
    ]


def _places(settings: Settings, folder: Path) -> dict[str, str]:
    url = settings.url_of(Service.AIRFLOW)
    kind = "airflow.dag_processing.bundles.local.LocalDagBundle"
    bundles = [
        {"name": "noria", "classpath": kind, "kwargs": {"path": str(dags_folder())}},
        {
            "name": "own",
            "classpath": kind,
            "kwargs": {"path": str(settings.paths.dags), "refresh_interval": 15},
        },
    ]
    return {
        "API__HOST": HOST,
        "API__PORT": str(settings.port_of(Service.AIRFLOW)),
        "API__BASE_URL": settings.link_to(Service.AIRFLOW),
        "CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
        "DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH": str(folder / "bundles"),
        # The defaults name the same places, but break on a % in the path.
        "CORE__DAGS_FOLDER": str(folder / "dags"),
        "CORE__PLUGINS_FOLDER": str(folder / "plugins"),
        "LOGGING__BASE_LOG_FOLDER": str(folder / "logs"),
        "LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(folder / _PARSING_LOGS),
    }


def _connection(database: Database) -> dict[str, str]:
    if not database.url:
        return {"DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{quote(str(database.file))}?timeout=30"}
    # Airflow would read a $ as a variable, and would want a second driver for its async engine.
    rest = database.url.removeprefix("postgresql").replace("$", "%24")
    return {
        "DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg{rest}",
        "DATABASE__SQL_ALCHEMY_CONN_ASYNC": f"postgresql+psycopg_async{rest}",
    }


def _sign_in(secrets: Secrets) -> dict[str, str]:
    return {
        "CORE__AUTH_MANAGER": "noria_plugins.airflow.sign_in.NoriaAuthManager",
        "CORE__FERNET_KEY": secrets.airflow_fernet_key,
        "API__SECRET_KEY": secrets.airflow_secret_key,
        "API_AUTH__JWT_SECRET": secrets.airflow_jwt_secret,
    }

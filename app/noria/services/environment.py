"""The environment that the services start in: the user's own, less whatever would redirect them."""

import json
import os

from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.privacy import QUIET_ENVIRONMENT
from noria_core.settings import HOST, Settings

# People who use these tools for other work have such variables set, and they point elsewhere.
_FOREIGN_PREFIXES = (
    "AIRFLOW",
    "_AIRFLOW",
    "BENTOML_",
    "DJANGO_",
    "DVC_",
    "GUNICORN_",
    "GX_",
    "LABEL_STUDIO_",
    "MLFLOW_",
    "_MLFLOW_",
    "OTEL_",
    "SENTRY_",
    "UVICORN_",
)
_FOREIGN_NAMES = {
    "NORIA_TOKEN",
    "NORIA_URL",
    "DEV_MODE",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "WEB_CONCURRENCY",
    SHARD_VARIABLE,
}
_BASIC_NAMES = ("HOME", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PATH", "TMPDIR", "TZ")
_OUTPUT = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "NO_COLOR": "1"}


def service_environment(settings: Settings) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not _is_foreign(name, value)}
    return kept | _bypass_proxies() | QUIET_ENVIRONMENT | _OUTPUT | _settings_as_variables(settings)


def bare_environment(settings: Settings) -> dict[str, str]:
    """For a tool that reads variables with such common names as DEBUG, HOST and PORT."""
    kept = {name: os.environ[name] for name in _BASIC_NAMES if name in os.environ}
    return kept | QUIET_ENVIRONMENT | _OUTPUT | {"NORIA_PORT": str(settings.port)}


def _is_foreign(name: str, value: str) -> bool:
    # With a SOCKS proxy set, httpx cannot even make a client, whatever NO_PROXY says.
    is_socks_proxy = name.lower().endswith("_proxy") and value.startswith("socks")
    return name.startswith(_FOREIGN_PREFIXES) or name in _FOREIGN_NAMES or is_socks_proxy


def _bypass_proxies() -> dict[str, str]:
    theirs = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    hosts = theirs if theirs == "*" else ",".join(filter(None, [HOST, "localhost", theirs]))
    return {"NO_PROXY": hosts, "no_proxy": hosts}


def _settings_as_variables(settings: Settings) -> dict[str, str]:
    values = settings.model_dump(mode="json", exclude_none=True, exclude={"url", "token"}) | {
        "home": str(settings.paths.root)
    }
    return {
        f"NORIA_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
    }

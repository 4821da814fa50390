"""Label Studio, in an environment of its own: its pins cannot be met beside the other tools'."""

import hashlib
import os
import sys
from pathlib import Path

from uv import find_uv_bin

from noria.services.environment import bare_environment
from noria.services.program import Program, Setup
from noria_core.bundles import installed_bundle
from noria_core.secrets import SERVICE_USER, Secrets
from noria_core.settings import HOST, Service, Settings
from noria_core.stores import database_of

_SITE = Path(__file__).with_name("label_studio_site")
PINS = _SITE / "requirements.txt"

# Read while Label Studio's own settings are imported, so too early for ours to change.
_QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def prepare(settings: Settings, secrets: Secrets) -> list[Program]:
    folder = settings.paths.service(Service.LABEL_STUDIO)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    if not (folder / "venv/bin/python").exists():
        (folder / "installed").unlink(missing_ok=True)
    pins = hashlib.sha256(PINS.read_bytes()).hexdigest()
    run = [str(folder / "venv/bin/python"), str(_SITE / "noria_server.py")]
    environment = bare_environment(settings) | _QUIET | _configuration(folder, secrets) | _addresses(settings)
    database = database_of(settings, Service.LABEL_STUDIO)
    if database.url:
        environment |= {"DJANGO_DB": "postgresql", "NORIA_STUDIO_DATABASE": database.url}
        environment |= {name: value for name, value in os.environ.items() if name.startswith("PG")}
    migration = Setup(
        title="Preparing Label Studio's database",
        commands=[[*run, "migrate"]],
        environment=environment,
        stamp=str(database.stamp),
        version=pins,
    )
    command = [*run, "serve", HOST, str(settings.port_of(Service.LABEL_STUDIO))]
    setups = (_installation(folder, pins), migration)
    return [Program(Service.LABEL_STUDIO, Service.LABEL_STUDIO, command, environment, str(folder), setups)]


def _installation(folder: Path, pins: str) -> Setup:
    uv, bundle = find_uv_bin(), installed_bundle()
    wanted = ["--no-deps", "--requirement", str(PINS)]
    if bundle:
        wanted += ["--offline", "--no-index", "--find-links", bundle.wheels(Service.LABEL_STUDIO).as_uri()]
    return Setup(
        title="Installing Label Studio",
        # Python compiles modules as it imports them, which is a small part of what is installed.
        commands=[
            [uv, "venv", "--quiet", "--clear", "--no-project", "--python", sys.executable, "venv"],
            [uv, "pip", "install", "--python", "venv/bin/python", *wanted],
        ],
        # The user's package index, proxy and certificates apply here.
        environment=dict(os.environ) | {"NO_COLOR": "1", "UV_PYTHON_DOWNLOADS": "never"},
        stamp=str(folder / "installed"),
        version=f"{pins} for {Path(sys.executable).resolve()}",
    )


def _configuration(folder: Path, secrets: Secrets) -> dict[str, str]:
    return {
        "DJANGO_SETTINGS_MODULE": "noria_settings",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data"),
        "LABEL_STUDIO_USERNAME": f"{SERVICE_USER}@noria.localhost",
        "INACTIVITY_SESSION_TIMEOUT_ENABLED": "0",
        "LABEL_STUDIO_USER_TOKEN": secrets.label_studio_token,
        "SECRET_KEY": secrets.label_studio_secret_key,
        "LOG_LEVEL": "WARNING",
        # Otherwise it makes folders under the user's home.
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "XDG_DATA_HOME": str(folder / "data"),
    }


def _addresses(settings: Settings) -> dict[str, str]:
    link = settings.link_to(Service.LABEL_STUDIO)
    return {
        "NORIA_PORTAL_URL": settings.url_of(Service.PORTAL),
        "NORIA_PORTAL_LINK": settings.link_to(Service.PORTAL),
        "NORIA_OWN_LINK": link,
        "NORIA_SESSION_COOKIE": settings.session_cookie,
        "LABEL_STUDIO_HOST": link if settings.public_url else "",
    }

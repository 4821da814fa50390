"""Where the four databases and MLflow's artifacts are: in the home folder, or in PostgreSQL and S3."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from noria_core.settings import Bucket, Service, Settings

ARTIFACTS = "mlflow/artifacts"
_FILES = {
    Service.PORTAL: "noria.db",
    Service.AIRFLOW: "airflow/airflow.db",
    Service.MLFLOW: "mlflow/mlflow.db",
    Service.LABEL_STUDIO: "label-studio/data/label_studio.sqlite3",
}


@dataclass(frozen=True)
class Database:
    service: Service
    """Noria's own database is the portal's."""
    file: Path
    """Its SQLite file, which is not used if there is a `url`."""
    url: str | None
    """`postgresql://...` with the password, as psycopg, pg_dump and SQLAlchemy all read it."""

    @property
    def name(self) -> str:
        """For messages and stamps: no password."""
        if not self.url:
            return self.file.name
        parts = urlsplit(self.url)
        return unquote(parts.netloc.rpartition("@")[2] + parts.path)

    @property
    def name_on_server(self) -> str:
        return urlsplit(self.url or "").path.removeprefix("/")

    @property
    def stamp(self) -> Path:
        """Holds the release that a tool's database was migrated for. Each database has its own."""
        mark = f"-{hashlib.sha256(self.name.encode()).hexdigest()[:12]}" if self.url else ""
        return self.file.with_name(f"migrated{mark}")

    def migrated_for(self) -> str | None:
        return self.stamp.read_text(encoding="utf-8") if self.stamp.exists() else None

    def for_a_command(self) -> tuple[str, dict[str, str]]:
        """`url` without its password, since everyone can read a command line, and the variable with it."""
        url = self.url or ""
        password = urlsplit(url).password
        if not password:
            return url, {}
        return url.replace(f":{password}@", "@", 1), {"PGPASSWORD": unquote(password)}


def database_of(settings: Settings, service: Service) -> Database:
    """Each tool's is named after Noria's, on the same server: `noria_airflow` beside `noria`."""
    file = settings.paths.root / _FILES[service]
    if not settings.database_url:
        return Database(service, file, None)
    address, mark, query = settings.database_url.partition("?")
    suffix = "" if service is Service.PORTAL else f"_{service.replace('-', '_')}"
    return Database(service, file, f"{address}{suffix}{mark}{query}")


def databases(settings: Settings) -> list[Database]:
    """Noria's first. A Label Studio that Noria does not run keeps its own."""
    return [database_of(settings, service) for service in _FILES if not settings.is_outside(service)]


def artifacts(settings: Settings) -> Path | Bucket:
    """The root of MLflow's artifacts. Its database names them from here, so they can be moved."""
    if storage := settings.storage:
        return storage.model_copy(update={"url": f"{storage.url.rstrip('/')}/mlflow"})
    return settings.paths.root / ARTIFACTS

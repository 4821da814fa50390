"""The stores that a home holds itself: finding them, and setting them aside once they are copied."""

from collections.abc import Iterator
from pathlib import Path

from noria_core.errors import Refusal
from noria_core.settings import Service, Settings
from noria_core.stores import databases


def artifacts_folder(settings: Settings) -> Path:
    return settings.paths.service(Service.MLFLOW) / "artifacts"


def artifact_files(settings: Settings) -> dict[str, Path]:
    folder = artifacts_folder(settings)
    return {str(file.relative_to(folder)): file for file in _files_in(folder)}


def has_artifacts(settings: Settings) -> bool:
    return any(_files_in(artifacts_folder(settings)))


def require_own_stores(settings: Settings) -> None:
    """Empty stores beside the files of full ones would hand out their ids and versions a second time."""
    home, how = settings.paths, f"To move them, run `noria move {settings.paths.settings_file}`."
    if settings.database_url and home.database_file.exists():
        raise Refusal(f"The setting database_url names PostgreSQL, and this home's data are in SQLite. {how}")
    if settings.storage and has_artifacts(settings):
        raise Refusal(f"The setting storage names S3, and this home holds MLflow's artifacts itself. {how}")
    was_on_a_server = any(home.service(Service.AIRFLOW).glob("migrated-*"))
    if was_on_a_server and not (settings.database_url or home.database_file.exists()):
        raise Refusal(f"This home's data are in PostgreSQL. Set database_url again in {home.settings_file}.")


def set_aside(settings: Settings, folder: Path) -> None:
    """What `settings` keep elsewhere. With Noria's database, which goes first, the move is made."""
    paths: list[Path] = []
    if settings.database_url:
        for database in databases(settings.model_copy(update={"database_url": None})):
            paths += [*sorted(database.file.parent.glob(f"{database.file.name}*")), database.stamp]
    if settings.storage:
        paths.append(artifacts_folder(settings))
    for path in filter(Path.exists, paths):
        kept = folder / path.relative_to(settings.paths.root)
        kept.parent.mkdir(parents=True, exist_ok=True)
        path.rename(kept)


def _files_in(folder: Path) -> Iterator[Path]:
    return filter(Path.is_file, folder.rglob("*"))

"""The workspaces that upkeep goes through, and whether the database knows their files at all."""

from contextlib import suppress

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.base import Workspace
from noria_core.errors import NoriaError, NotFound
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.datasets.store import DatasetStore

# A clock may have been set back.
_SKEW_S = 300


def contexts(settings: Settings, only: str | None = None) -> list[Context]:
    with transaction(settings, writing=False) as session:
        codes = list(session.scalars(select(Workspace.code).order_by(Workspace.code)))
    if only is not None and only not in codes:
        raise NotFound(f'There is no workspace "{only}". `noria workspaces list` names them.')
    return [Context(settings, SERVICE_USER, code) for code in codes if only in (None, code)]


def unknown_workspaces(settings: Settings) -> list[str]:
    """Those that have datasets or models on the disk, and no row."""
    home = settings.paths
    marks = ("datasets", "jobs/training-*")
    found = {code for code in home.workspaces() if any(any(home.workspace(code).glob(one)) for one in marks)}
    return sorted(found - {context.workspace for context in contexts(settings)})


def predates_database(context: Context) -> bool:
    """Whether its files were made with another database. To a new one, they would all look like garbage."""
    with context.reading() as session:
        born = session.get_one(Workspace, context.workspace).created_at.timestamp()
    times: list[float] = []
    with suppress(NoriaError):
        times += DatasetStore(context).begun()
    for folder in context.folder.glob("jobs/training-*"):
        with suppress(FileNotFoundError):
            times.append(folder.stat().st_mtime)
    return min(times, default=born) < born - _SKEW_S

"""Workspaces: each has its own rows, folder, DVC repository, MLflow workspace and DAGs."""

import re

from noria_core.context import Context, transaction
from noria_core.database.base import Workspace
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.settings import Settings

# What MLflow accepts as a workspace's name.
_CODE = re.compile(r"(?!.*--)[a-z0-9][a-z0-9-]{0,38}[a-z0-9]")


def open_workspace(settings: Settings, actor: str, code: str) -> Context:
    with transaction(settings, writing=False) as session:
        if not _CODE.fullmatch(code) or session.get(Workspace, code) is None:
            raise NotFound(f'There is no workspace "{code}".')
    return Context(settings, actor, code)


def create_workspace(settings: Settings, actor: str, code: str) -> Context:
    """Its DAGs appear when Airflow next parses the DAG files."""
    if not _CODE.fullmatch(code):
        raise Refusal("A workspace's code has 2 to 40 lower-case letters, digits and single inner hyphens.")
    with transaction(settings) as session:
        if session.get(Workspace, code):
            raise Conflict(f'The workspace "{code}" is there already.')
        session.add(Workspace(code=code))
    context = Context(settings, actor, code)
    (context.folder / "inbox").mkdir(parents=True, exist_ok=True)
    return context

"""Workspaces: each has its own rows, folder, DVC repository, MLflow workspace and DAGs."""

import re

from sqlalchemy import Select, select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import Workspace
from noria_core.errors import Conflict, Refusal
from noria_core.paging import Page, Search
from noria_pipelines.accounts.records import NewWorkspace, WorkspaceChange, WorkspaceView

# What MLflow accepts as a workspace's name.
_CODE = re.compile(r"(?!.*--|(api|ajax-api|static-files|workspaces)$)[a-z0-9][a-z0-9-]{0,38}[a-z0-9]")


def list_workspaces(identity: Identity, search: Search) -> Page[WorkspaceView]:
    query = _theirs(identity).where(search.within(Workspace.code, Workspace.name))
    with transaction(identity.settings, writing=False) as session:
        return search.of(session, query, lambda row: _view(identity, row))


def workspace_names(identity: Identity) -> dict[str, str]:
    with transaction(identity.settings, writing=False) as session:
        return {row.code: row.name for row in session.scalars(_theirs(identity))}


def create_workspace(identity: Identity, new: NewWorkspace) -> WorkspaceView:
    """Its DAGs appear when Airflow next parses the DAG files."""
    identity.require_platform_admin()
    if not _CODE.fullmatch(new.code):
        raise Refusal(
            "A workspace's code has 2 to 40 lower-case letters, digits and single inner hyphens. "
            "MLflow reserves api, ajax-api, static-files and workspaces."
        )
    with transaction(identity.settings) as session:
        if session.get(Workspace, new.code):
            raise Conflict(f'The workspace "{new.code}" is there already.')
        session.add(row := Workspace(code=new.code, name=new.name or new.code))
    context = identity.enter(row.code)
    (context.folder / "inbox").mkdir(parents=True, exist_ok=True)
    context.audit("workspace.created", row.code)
    return _view(identity, row)


@needs(Permission.PEOPLE)
def rename_workspace(context: Context, change: WorkspaceChange) -> None:
    with context.writing() as session:
        session.get_one(Workspace, context.workspace).name = change.name
    context.audit("workspace.changed", context.workspace, name=change.name)


def _theirs(identity: Identity) -> Select[Workspace]:
    query = select(Workspace).order_by(Workspace.code)
    return query if identity.platform_admin else query.where(Workspace.code.in_(identity.roles))


def _view(identity: Identity, row: Workspace) -> WorkspaceView:
    permissions = tuple(sorted(identity.permissions_in(row.code)))
    return WorkspaceView(
        code=row.code, name=row.name, role=identity.roles.get(row.code), permissions=permissions
    )

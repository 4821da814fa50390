"""Projects, which group assignments by business category."""

from sqlalchemy import Select, delete, func, select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Assignment, Project
from noria_core.errors import Conflict, NotFound
from noria_core.names import code_of
from noria_core.paging import Page, Search
from noria_pipelines.labelling.plans import NewProject
from noria_pipelines.labelling.records import ProjectView


@needs(Permission.READ)
def list_projects(context: Context, search: Search) -> Page[ProjectView]:
    query = _query(context).where(search.within(Project.name, Project.business, Project.description))
    with context.reading() as session:
        return search.of(session, query.order_by(Project.business, Project.id.desc()), _view)


@needs(Permission.READ)
def describe_project(context: Context, name: str) -> ProjectView:
    query = _query(context).where(Project.id == get_project(context, name).id)
    with context.reading() as session:
        return _view(*session.execute(query).one())


@needs(Permission.ORGANISE)
def create_project(context: Context, new: NewProject) -> ProjectView:
    with context.lock("projects"):
        if context.first(context.select(Project).filter_by(code=code_of(new.name))):
            raise Conflict(f'There is a project "{new.name}" already.')
        row = context.add(Project(code=code_of(new.name), created_by=context.actor, **new.model_dump()))
    context.audit("project.created", row.code)
    return _view(row, 0)


@needs(Permission.ORGANISE)
def change_project(context: Context, name: str, change: NewProject) -> ProjectView:
    """Its code, and so its address, stays."""
    row = context.update(get_project(context, name), **change.model_dump())
    context.audit("project.changed", row.code)
    return describe_project(context, row.code)


@needs(Permission.DELETE)
def delete_project(context: Context, name: str) -> None:
    project = describe_project(context, name)
    if project.assignments:
        raise Conflict(f'"{project.name}" has assignments. Delete them first.')
    with context.writing() as session:
        session.execute(delete(Project).filter_by(workspace=context.workspace, code=project.code))
    context.audit("project.deleted", project.code)


def get_project(context: Context, name: str) -> Project:
    if row := context.first(context.select(Project).filter_by(code=code_of(name))):
        return row
    raise NotFound(f'There is no project "{name}" in this workspace.')


def ensure_project(context: Context, name: str) -> Project:
    try:
        return get_project(context, create_project(context, NewProject(name=name)).code)
    except Conflict:
        return get_project(context, name)


def _query(context: Context) -> Select[Project, int]:
    count = select(func.count(Assignment.id)).where(Assignment.project_id == Project.id).scalar_subquery()
    return select(Project, count).where(Project.workspace == context.workspace)


def _view(row: Project, assignments: int) -> ProjectView:
    same = {name: getattr(row, name) for name in ProjectView.model_fields.keys() - {"assignments"}}
    return ProjectView(assignments=assignments, **same)

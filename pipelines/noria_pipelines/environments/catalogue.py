"""Making, listing and deleting environments. One never changes, and whatever uses it copies its pins."""

from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import NamedEnvironment
from noria_core.environments.building import built_in, built_in_names, pin
from noria_core.environments.records import Environment, read_requirements
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.names import code_of
from noria_core.paging import Page, Search
from noria_pipelines.environments.records import EnvironmentView, NewEnvironment


@needs(Permission.SCRIPT)
def create_environment(context: Context, new: NewEnvironment) -> EnvironmentView:
    """It is pinned now, and each node builds it when it first needs it. The same again changes nothing."""
    code, asked = code_of(new.name), read_requirements(new.requirements.encode())
    if not asked:
        raise Refusal("The requirements file names no package.")
    standalone = new.standalone or new.python is not None
    with context.lock(f"environment-{code}"):
        if (known := _find(context, code)) is None:
            own = {"python": new.python, "standalone": standalone}
            pins = pin(Environment.checked({"name": code, "requirements": asked, **own})).requirements
            row = NamedEnvironment(code=code, created_by=context.actor, asked=[*asked], pins=[*pins], **own)
            known = _view(context.add(row))
            context.audit("environment.created", code, packages=len(pins))
        elif known.built_in or (known.asked, known.python, known.standalone) != (
            asked,
            new.python,
            standalone,
        ):
            raise Conflict(f'There is another environment "{code}" already. Choose a new name.')
    return known


@needs(Permission.READ)
def list_environments(context: Context, search: Search) -> Page[EnvironmentView]:
    """The workspace's own come first."""
    own = context.all(context.select(NamedEnvironment).order_by(NamedEnvironment.code))
    views = [*map(_view, own), *map(_built_in_view, built_in_names())]
    return search.among([view for view in views if search.q.strip().casefold() in view.name])


@needs(Permission.READ)
def describe_environment(context: Context, name: str) -> EnvironmentView:
    if found := _find(context, code_of(name)):
        return found
    raise NotFound(f'There is no environment "{name}". `noria environments list` shows those that there are.')


@needs(Permission.DELETE)
def delete_environment(context: Context, name: str) -> None:
    """The jobs and versions that use it go on working."""
    found = describe_environment(context, name)
    if found.built_in:
        raise Conflict(f'The environment "{found.name}" comes with Noria, and cannot be deleted.')
    with context.writing() as session:
        session.execute(delete(NamedEnvironment).filter_by(workspace=context.workspace, code=found.name))
    context.audit("environment.deleted", found.name)


def environment_named(context: Context, name: str) -> Environment:
    found = describe_environment(context, name)
    same = found.model_dump(include={"name", "python", "standalone"})
    return Environment(requirements=found.pins, pinned=True, **same)


def _find(context: Context, code: str) -> EnvironmentView | None:
    """A name that a later release takes for a built-in one goes on meaning the workspace's own."""
    if row := context.first(context.select(NamedEnvironment).filter_by(code=code)):
        return _view(row)
    return _built_in_view(code) if code in built_in_names() else None


def _view(row: NamedEnvironment) -> EnvironmentView:
    same = {name: getattr(row, name) for name in EnvironmentView.model_fields.keys() - {"name", "built_in"}}
    return EnvironmentView(name=row.code, built_in=False, **same)


def _built_in_view(name: str) -> EnvironmentView:
    environment = built_in(name)
    return EnvironmentView(
        **environment.model_dump(include={"name", "python", "standalone"}),
        built_in=True,
        asked=(),
        pins=environment.requirements,
        created_by=None,
        created_at=None,
    )

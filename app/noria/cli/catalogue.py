"""`noria catalogue` and `noria projects`."""

from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Description, Json, NewName
from noria.cli.output import Search, Yes, confirm, show

group, projects = typer.Typer(), typer.Typer()

Under = Annotated[str | None, typer.Option("--under", metavar="CODE", help="An industry or a category.")]
Project = Annotated[str, typer.Argument(metavar="PROJECT")]
Business = Annotated[str | None, typer.Option(metavar="TEXT", help="Its business category.")]
_ENTRY = ("code", "level", "name", "aliases", "system", "retired")


@group.command("list")
def list_entries(under: Under = None, search: Search = None, as_json: Json = False) -> None:
    """Show the industries, or what lies under an entry."""
    show(connect().catalogue.list(under, q=search), as_json, *_ENTRY)


@group.command()
def add(
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    under: Under = None,
    overlapping: Annotated[
        bool, typer.Option("--overlapping", help="An item may have several of its labels.")
    ] = False,
    system: Annotated[bool, typer.Option("--system", help="For every workspace.")] = False,
    as_json: Json = False,
) -> None:
    """Add industries, an industry's categories or a category's labels."""
    show(connect().catalogue.add(names, under, exclusive=not overlapping, system=system), as_json, *_ENTRY)


@group.command()
def edit(
    code: Annotated[str, typer.Argument(metavar="CODE")],
    name: NewName = None,
    alias: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Replaces its aliases. Repeatable.")
    ] = None,
    overlapping: Annotated[
        bool | None, typer.Option("--overlapping/--exclusive", help="Of a category.")
    ] = None,
    retire: Annotated[bool | None, typer.Option("--retire/--restore", help="Whether it is offered.")] = None,
    as_json: Json = False,
) -> None:
    """Change an entry. Its code stays, and so do its votes."""
    changes = {"name": name, "aliases": alias and list(filter(None, alias)), "retired": retire}
    exclusive = None if overlapping is None else not overlapping
    show(connect().catalogue.change(code, **changes, exclusive=exclusive), as_json, *_ENTRY)


@projects.command("list")
def list_projects(search: Search = None, as_json: Json = False) -> None:
    """Show the labelling projects."""
    show(connect().projects.list(search), as_json, "code", "name", "business", "assignments")


@projects.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    business: Business = None,
    description: Description = None,
    as_json: Json = False,
) -> None:
    """Make a project."""
    show(connect().projects.create(name, business=business, description=description), as_json)


@projects.command("edit")
def edit_project(
    project: Project,
    name: NewName = None,
    business: Business = None,
    description: Description = None,
    as_json: Json = False,
) -> None:
    """Change a project."""
    show(connect().projects.change(project, name=name, business=business, description=description), as_json)


@projects.command()
def delete(project: Project, yes: Yes = False) -> None:
    """Delete a project that has no assignments."""
    confirm(f"Delete {project}?", yes)
    connect().projects.delete(project)
    typer.echo(f"Deleted {project}.")

"""`noria environments`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Search, Yes, confirm, show

group = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The environment's.")]


@group.command("list")
def list_environments(search: Search = None, as_json: Json = False) -> None:
    """Show the workspace's environments, and the built-in ones."""
    show(connect().environments.list(search), as_json, "name", "built_in", "python", "standalone", "asked")


@group.command()
def new(
    name: Name,
    requirements: Annotated[Path, typer.Argument(metavar="FILE", help="A requirements.txt.")],
    python: Annotated[
        str | None, typer.Option(metavar="3.N", help="Another Python, which the nodes have as python3.N.")
    ] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="Without Noria's own packages.")] = False,
    as_json: Json = False,
) -> None:
    """Name a set of packages, and pin their releases."""
    show(connect().environments.create(name, requirements, python=python, standalone=standalone), as_json)


@group.command("show")
def show_environment(name: Name, as_json: Json = False) -> None:
    """Show an environment and its pins."""
    show(connect().environments.get(name), as_json)


@group.command()
def delete(name: Name, yes: Yes = False) -> None:
    """Delete an environment. The jobs and versions that use it go on working."""
    confirm(f"Delete the environment {name}?", yes)
    connect().environments.delete(name)
    typer.echo(f"Deleted {name}.")

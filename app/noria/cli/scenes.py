"""`noria scenes`."""

from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Description, Json, NewName
from noria.cli.output import Search, Yes, confirm, show

group = typer.Typer()

Scene = Annotated[str, typer.Argument(metavar="SCENE", help="The scene's code.")]
Code = Annotated[str | None, typer.Option("--code", metavar="CODE", help="The model's name in addresses.")]
_KIND = typer.Option("--kind", metavar="KIND", help="Such as table-classification or image-classification.")


@group.command("list")
def list_scenes(
    search: Search = None, kind: Annotated[str | None, _KIND] = None, as_json: Json = False
) -> None:
    """Show the workspace's scenes."""
    show(connect().scenes.list(search, kind=kind), as_json, "code", "name", "kind", "versions", "state")


@group.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    kind: Annotated[str, _KIND],
    code: Code = None,
    description: Description = None,
    as_json: Json = False,
) -> None:
    """Make a scene."""
    show(connect().scenes.create(name, kind, code=code, description=description), as_json)


@group.command("show")
def show_scene(scene: Scene, as_json: Json = False) -> None:
    """Show a scene, and what it holds."""
    show(connect().scenes.get(scene), as_json)


@group.command()
def edit(
    scene: Scene,
    name: NewName = None,
    code: Code = None,
    description: Description = None,
    as_json: Json = False,
) -> None:
    """Change a scene. Addresses with its old code keep working."""
    show(connect().scenes.change(scene, name=name, code=code, description=description), as_json)


@group.command()
def delete(scene: Scene, yes: Yes = False) -> None:
    """Delete a scene, and take its model off the market and out of the registry."""
    scenes = connect().scenes
    held = "{trainings} trainings, {versions} model versions and {keys} keys; its model is {state}"
    confirm(f"Delete {scene}, with {held.format(**scenes.get(scene))}?", yes)
    scenes.delete(scene)
    typer.echo(f"Deleted {scene}.")

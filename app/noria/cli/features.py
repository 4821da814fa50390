"""`noria features`."""

from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Search, Yes, confirm, show

group = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The feature set's.")]


@group.command("list")
def list_sets(search: Search = None, as_json: Json = False) -> None:
    """Show the workspace's feature sets."""
    show(connect().features.list(search), as_json, "code", "dataset", "version", "key", "columns", "problem")


@group.command()
def new(
    name: Name,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A table of events.")],
    key: Annotated[str, typer.Option("--key", metavar="COL", help="Names the entity, such as a customer.")],
    time: Annotated[str, typer.Option("--time", metavar="COL", help="From when a row's values were known.")],
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="COL", help="Repeatable. By default, the others.")
    ] = None,
    max_age_hours: Annotated[
        float | None, typer.Option(metavar="N", help="Older values count as missing.")
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of times without an offset.")] = "UTC",
    as_json: Json = False,
) -> None:
    """Define a feature set on a dataset. It follows the dataset's new versions."""
    more = {"columns": columns or [], "max_age_hours": max_age_hours, "timezone": timezone}
    show(connect().features.create(name, dataset, key=key, time=time, **more), as_json)


@group.command("show")
def show_set(name: Name, as_json: Json = False) -> None:
    """Show a feature set, the version in use and the models that need it."""
    show(connect().features.get(name), as_json)


@group.command()
def delete(name: Name, yes: Yes = False) -> None:
    """Delete a feature set that no model needs. Its dataset stays."""
    confirm(f"Delete the feature set {name}?", yes)
    connect().features.delete(name)
    typer.echo(f"Deleted {name}.")

"""`noria shelves`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.output import Search, Yes, confirm, show
from noria.cli.table_options import Encoding
from noria_core.errors import Refusal

group = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A model of this workspace that has a shelf.")]
Section = Annotated[str, typer.Argument(metavar="SECTION", help="As `noria shelves list MODEL` shows it.")]


@group.command("list")
def list_entries(
    model: Model,
    section: Annotated[str | None, typer.Argument(metavar="[SECTION]", help="Show its entries.")] = None,
    search: Search = None,
    as_json: options.Json = False,
) -> None:
    """Show a shelf's sections and their fields, or the entries of one."""
    shelves = connect().shelves
    if section:
        return show(shelves.list(model, section, search), as_json, "id", "fields", "added_at")
    sections = shelves.get(model)["sections"]
    named = [one | {"fields": [field["name"] for field in one["fields"]]} for one in sections]
    return show(sections if as_json else named, as_json, "name", "title", "entries", "most", "fields")


@group.command()
def add(
    model: Model,
    section: Section,
    data: Annotated[
        Path | None, typer.Argument(metavar="[DATA]", help="A table, a file, a folder or an archive.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Of one entry, or of all in DATA. Repeatable."),
    ] = None,
    encoding: Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Add one entry, or many. The model's next call sees them."""
    if not (data or values):
        raise Refusal("Give DATA, or the fields of one entry with --set.")
    shelves, given = connect().shelves, options.pairs("--set", values)
    if data is None:
        found = shelves.add(model, section, [given])
        return show(found, as_json) if as_json else typer.echo(f"Added entry {found['ids'][0]}.")
    found = shelves.add(model, section, data, values=given, encoding=encoding)
    for line in found["left_out"]:
        typer.echo(f"left out: {line}", err=True)
    if not found["added"]:
        raise Refusal("Nothing was added.")
    return show(found, as_json) if as_json else typer.echo(f"Added {found['added']:,} of {found['total']:,}.")


@group.command()
def delete(
    model: Model,
    section: Section,
    ids: Annotated[list[int] | None, typer.Argument(metavar="[ID]...", help="The entries' numbers.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option("--where", metavar="FIELD=VALUE", help="Those with this value. Repeatable."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole section.")] = False,
    yes: Yes = False,
) -> None:
    """Delete entries for good, with their files and all that was derived from them."""
    values = options.pairs("--where", where)
    confirm(f"Delete {'all' if everything else 'these'} entries of {section} for good?", yes)
    deleted = connect().shelves.delete(model, section, ids or (), where=values, everything=everything)
    typer.echo(f"Deleted {deleted:,}.")

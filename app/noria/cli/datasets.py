"""`noria datasets`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from noria.cli import learning, options
from noria.cli.connection import connect
from noria.cli.options import Dataset, DatasetVersion, Description, Json, NewName
from noria.cli.output import Search, Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables

group = typer.Typer()


_VERSION = ("number", "items", "labelled", "source", "created_by", "created_at")


def report(problems: list[dict[str, str]]) -> None:
    for problem in problems:
        typer.echo(f"{problem['severity']}: {problem['message']}", err=True)


@group.command("list")
def list_datasets(search: Search = None, as_json: Json = False) -> None:
    """Show the workspace's datasets, and those shared with it."""
    fields = (
        "code",
        "latest.number",
        "latest.items",
        "latest.labelled",
        "created_by",
        "created_at",
        "description",
    )
    show(connect().datasets.list(search), as_json, *fields)


@group.command()
@learning.asking(learning.GOAL)
@reads_tables()
def push(
    name: Dataset,
    data: options.Data,
    asked: learning.Asked,
    test: learning.Test = None,
    description: Description = None,
    sensitive: options.Sensitive = None,
    files: Annotated[
        bool, typer.Option("--files", help="Store files as they are, and not as a table.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="The data is the whole new version.")] = False,
    *,
    reading: Reading,
    as_json: Json = False,
) -> None:
    """Make a dataset or, if it is there, append to it. After a break, the same command resumes the upload."""
    from noria_core.errors import NotFound

    asked |= {"test": test, **reading.model_dump(mode="json")}
    datasets = connect().datasets
    try:
        known = datasets.get(name)
    except NotFound:
        described: dict[str, Any] = {
            "description": description,
            "sensitive": sensitive,
            "holds": "files" if files else None,
        }
        made = datasets.create(name, data, **asked, **described)
        report(datasets.preview(made["code"])["problems"])
        return show(made["latest"], as_json, *_VERSION)
    if description or sensitive:
        datasets.change(
            name, description=description, sensitive=list({*known["sensitive"], *(sensitive or ())})
        )
    added = (datasets.replace if replace else datasets.append)(name, data, **asked)
    report(added["problems"])
    if added["broken"]:
        typer.echo(f"{added['broken']}\nThe version is stored, and a training on it will stop.", err=True)
    return show(added, as_json, *_VERSION)


@group.command()
def pull(
    name: Dataset,
    version: DatasetVersion = None,
    out: options.Out = Path(),
    form: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="csv, parquet or original.")
    ] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Only the rows that have a label.")] = False,
    reveal: Annotated[bool, typer.Option("--reveal", help="Leave sensitive columns unmasked.")] = False,
) -> None:
    """Download a version. After a break, the same command resumes."""
    typer.echo(connect().datasets.download(name, out, version, format=form, labelled=labelled, reveal=reveal))


@group.command("show")
def show_dataset(name: Dataset, version: DatasetVersion = None, as_json: Json = False) -> None:
    """Show a dataset, and the statistics of its columns."""
    datasets = connect().datasets
    dataset, preview = datasets.get(name), datasets.preview(name, version)
    show(
        dataset | {"preview": preview},
        as_json,
        "code",
        "name",
        "description",
        "target",
        "sharing",
        "preview.rows",
    )
    if not as_json:
        show(
            preview["columns"],
            False,
            "name",
            "type",
            "missing",
            "distinct",
            "lowest",
            "highest",
            "mean",
            "sensitive",
        )


@group.command()
def versions(name: Dataset, as_json: Json = False) -> None:
    """Show a dataset's versions."""
    show(connect().datasets.versions(name), as_json, *_VERSION)


@group.command()
def diff(name: Dataset, before: int, after: int, as_json: Json = False) -> None:
    """Show how two versions differ."""
    difference = connect().datasets.difference(name, before, after)
    show(difference, as_json, "added", "removed", "relabelled", "unchanged")
    if difference["columns"] and not as_json:
        fields = [f"{side}.{fact}" for side in ("before", "after") for fact in ("type", "missing", "mean")]
        show(difference["columns"], False, "name", *fields)


@group.command()
def edit(
    dataset: Dataset,
    name: NewName = None,
    description: Description = None,
    sensitive: options.Sensitive = None,
    as_json: Json = False,
) -> None:
    """Change a dataset's name, description or sensitive columns. --sensitive "" unmarks all."""
    marked = None if sensitive is None else list(filter(None, sensitive))
    changed = connect().datasets.change(dataset, name=name, description=description, sensitive=marked)
    show(changed, as_json, "code", "name", "description", "sensitive")


@group.command()
def share(
    name: Dataset,
    workspaces: Annotated[list[str] | None, typer.Argument(metavar="[WORKSPACE]...")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Share with every workspace.")] = False,
    as_json: Json = False,
) -> None:
    """Let exactly these workspaces read a dataset. With none, it is private."""
    show(connect().datasets.share(name, workspaces or (), all=everyone)["sharing"], as_json)


@group.command()
def delete(name: Dataset, yes: Yes = False) -> None:
    """Delete a dataset with all its versions and labels. Refused while a model depends on it."""
    confirm(f"Delete {name}, with all its versions and labels?", yes)
    connect().datasets.delete(name)
    typer.echo(f"Deleted {name}.")

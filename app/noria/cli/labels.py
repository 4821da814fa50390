"""`noria labels`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.auditing import audit
from noria.cli.connection import connect
from noria.cli.datasets import report
from noria.cli.options import Dataset, DatasetVersion, Json, Out
from noria.cli.output import show
from noria.cli.settling import settle
from noria.cli.table_options import Reading, reads_tables

group = typer.Typer()
group.command()(settle)
group.command()(audit)

_FORMAT = typer.Option(
    "--format", metavar="FORMAT", help="csv, jsonl, folders, coco, voc, yolo or label-studio."
)


@group.command("import")
@reads_tables("encoding", "sep", "na", "header", "decimal")
def import_labels(
    name: Dataset,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A zip, a folder or one file of labels.")],
    form: Annotated[str | None, _FORMAT] = None,
    target: Annotated[str | None, typer.Option(metavar="COL", help="The labels' column.")] = None,
    *,
    reading: Reading,
    as_json: Json = False,
) -> None:
    """Add labels, and any media with them, as a new version. A dataset that is not there is made."""
    imported = connect().labels.load(
        name, data, format=form, target=target, **reading.model_dump(mode="json")
    )
    report(imported["problems"])
    show(imported, as_json, "dataset", "version.number", "version.items", "version.labelled")


@group.command()
def export(
    name: Dataset,
    form: Annotated[str, _FORMAT],
    version: DatasetVersion = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Only the items that have a label.")] = False,
    out: Out = Path(),
) -> None:
    """Save a version with its labels as a zip, and say what the format cannot hold."""
    import zipfile

    file = connect().labels.export(name, form, out, version=version, labelled=labelled)
    if (losses := zipfile.Path(file, "LOSSES.md")).exists():
        typer.echo(losses.read_text(encoding="utf-8"), err=True, nl=False)
    typer.echo(f"Saved {file}")


@group.command()
def find(
    name: Dataset,
    label: Annotated[str, typer.Argument(metavar="LABEL")],
    version: DatasetVersion = None,
    as_json: Json = False,
) -> None:
    """Show the items that have a label."""
    show(
        connect().labels.find(name, label, version=version), as_json, "item", "origin", "confidence", "cells"
    )


@group.command()
def history(
    name: Dataset, item: Annotated[str, typer.Argument(metavar="ITEM")], as_json: Json = False
) -> None:
    """Show the votes and reviews behind an item's label."""
    found = connect().labels.history(name, item)
    handouts = [one | {"assignment": each["assignment"]} for each in found for one in each["handouts"]]
    fields = ("assignment", "round", "person", "state", "verdict", "answer", "comment", "counts")
    show(found if as_json else handouts, as_json, *fields)

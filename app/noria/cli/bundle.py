"""`noria bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.options import Json


def bundle(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new one, or a bundle to replace.")],
    weights: Annotated[
        list[str] | None,
        typer.Option("--weights", metavar="NAME", help="Of a kind, a capability or a network. Repeatable."),
    ] = None,
    environments: Annotated[
        list[Path] | None,
        typer.Option("--environment", metavar="FILE", help="A requirements.txt of your own. Repeatable."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option("--without", metavar="NAME", help="A built-in environment to leave out. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Gather the wheels and weights with which Noria installs and runs without a network."""
    from noria_core.privacy import switch_off_usage_reports

    switch_off_usage_reports()
    from noria.services.bundling.making import make_bundle

    made = make_bundle(
        folder, weights or (), environments or (), without or (), lambda doing: typer.echo(doing, err=True)
    )
    if as_json:
        return typer.echo(made.model_dump_json())
    return typer.echo(
        f"Wrote {folder}: Noria {made.release} for {made.platform}, {made.size_mb:,} MB.\n"
        "Copy it to each machine, and run this in it: python3 install.py /opt/noria"
    )

"""`noria models export`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Out
from noria_pipelines.packaging.names import Format


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The model's name, which is its scene's code.")],
    version: Annotated[
        int | None, typer.Option(metavar="N", help="Published or not. By default, the live one.")
    ] = None,
    form: Annotated[
        Format,
        typer.Option("--as", help="To call in-process, to serve with BentoML, or to load with MLflow."),
    ] = Format.WHEEL,
    out: Out = Path(),
) -> None:
    """Save a version in a form that works without Noria."""
    typer.echo(connect().models.export(name, out, version=version, format=form.value))

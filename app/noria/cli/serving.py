"""`noria serving`."""

import typer

group = typer.Typer()

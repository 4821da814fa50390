"""`noria market`."""

import typer

group = typer.Typer()

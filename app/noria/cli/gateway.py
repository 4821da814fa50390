"""`noria gateway`."""

import typer

group = typer.Typer()

"""`noria batches`."""

import typer

group = typer.Typer()

"""`noria ratings`."""

import typer

group = typer.Typer()

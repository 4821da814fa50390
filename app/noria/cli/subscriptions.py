"""`noria subscriptions`."""

import typer

group = typer.Typer()

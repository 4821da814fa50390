"""`noria move`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.services import print_addresses, start_services


def move(
    file: Annotated[Path, typer.Argument(metavar="SETTINGS.toml", help="The settings that it is to have.")],
) -> None:
    """Move this installation's stores to PostgreSQL and S3."""
    from noria.services import moving
    from noria_core.settings import load_settings

    done = moving.move(load_settings(), file, lambda event: typer.echo(event, err=True))
    typer.echo(f"Moved {done.rows:,} rows and {done.files:,} files. The old stores are in {done.kept_in}.")
    if done.mended:
        typer.echo(f"PostgreSQL cannot hold the character U+0000, so it is U+FFFD in {done.mended:,} values.")
    if done.settings_dropped:
        typer.echo(f"These settings are not in {file}, so they are off: {', '.join(done.settings_dropped)}.")
    if done.was_running:
        print_addresses(start_services(load_settings()))
    else:
        typer.echo("Start it with `noria up`.")

"""`noria backup` and `noria restore`."""

from pathlib import Path
from typing import Annotated

import typer

from noria.cli.options import Json

_NAMED = 5


def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. Default: the setting backup_folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write this installation, running or not, to one archive."""
    from noria_components.tables.wording import printable
    from noria_core.settings import load_settings
    from noria_pipelines.backups.making import back_up

    made = back_up(load_settings(), file)
    if as_json:
        return typer.echo(made.model_dump_json())
    if made.left_out:
        some = ", ".join(map(printable, made.left_out[:_NAMED]))
        typer.echo(f"Left out, because they cannot be read ({len(made.left_out):,}): {some}", err=True)
    return typer.echo(
        f"Backed up {made.files:,} files to {made.file} ({made.size / 1e6:,.1f} MB).\n"
        "It holds this installation's secrets. Keep it private, and on another disk."
    )


def restore(
    file: Annotated[Path, typer.Argument(help="An archive that `noria backup` wrote.")], as_json: Json = False
) -> None:
    """Unpack a backup into an empty home folder, which NORIA_HOME names."""
    from noria_core.settings import load_settings
    from noria_pipelines.backups import restoring
    from noria_pipelines.backups.carried import OLD_SETTINGS

    done = restoring.restore(load_settings(), file)
    if as_json:
        return typer.echo(done.model_dump_json())
    typer.echo(f"Restored the installation as of {done.made_at:%Y-%m-%d %H:%M:%S} UTC into {done.home}.")
    if done.settings_left_out:
        names = ", ".join(done.settings_left_out)
        typer.echo(f"These settings were not taken over, and are in {OLD_SETTINGS} there: {names}.")
    for problem in done.problems:
        typer.echo(problem, err=True)
    return typer.echo("Start it with `noria up`, and check it with `noria verify`.")

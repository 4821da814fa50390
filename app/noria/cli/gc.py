"""`noria gc`."""

from typing import Annotated

import typer

from noria.cli.options import Json


def gc(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List it, and remove nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Free the disk of what nothing refers to."""
    from rich.filesize import decimal

    from noria.services.upkeep import collect_garbage
    from noria_components.tables.wording import printable
    from noria_core.settings import load_settings

    found = collect_garbage(load_settings(), dry_run=dry_run)
    if as_json:
        return typer.echo(found.model_dump_json())
    for item in found.items:
        typer.echo(f"{item.kind:<12} {decimal(item.bytes):>10}  {printable(item.name)}")
    for line in found.skipped:
        typer.echo(f"Skipped {line}", err=True)
    if not found.items:
        return typer.echo("There is nothing to free.")
    return typer.echo(f"{'`noria gc` would free' if dry_run else 'Freed'} {decimal(found.bytes)}.")

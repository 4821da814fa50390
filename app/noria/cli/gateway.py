"""`noria gateway`: a remote site. These commands act on this machine's home, and need no portal here."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli.options import Json, KeyName
from noria.cli.output import show
from noria_core.errors import NoriaError, Refusal

if TYPE_CHECKING:
    from noria_core.home import Home

group = typer.Typer()


@group.command()
def follow(
    url: Annotated[str, typer.Argument(metavar="URL", help="The central portal's.")],
    names: Annotated[list[str], typer.Argument(metavar="LISTING...", help="Each as code or workspace.code.")],
    every: Annotated[float, typer.Option(metavar="SECONDS", help="How often to ask the centre.")] = 30,
) -> None:
    """Serve listings here and pull each new version, until stopped. NORIA_TOKEN is the centre's token."""
    from noria.services.site import running
    from noria_core.settings import load_settings

    if not 0.1 <= every <= 86_400:
        raise Refusal("--every takes from 0.1 to 86,400 seconds.")
    settings = load_settings()
    running.follow(settings, url, settings.token, names, every, typer.echo)


@group.command()
def status(as_json: Json = False) -> None:
    """Show what this site serves, and when it last heard from the centre."""
    from noria.services.site.running import site_status

    site: dict[str, Any] = site_status(_home())
    if as_json:
        show(site, as_json)
    else:
        typer.echo(f"Following {site['centre']}, in the workspace {site['workspace']}.")
        show(site["listings"], as_json, "model", "version", "versions", "checked_at", "problem")
    if not site["running"]:
        raise NoriaError("The gateway is not running. `noria gateway follow` starts it.")
    if any(listing["problem"] for listing in site["listings"]):
        raise NoriaError("Not every listing is as the centre has it.")


@group.command()
def keys(as_json: Json = False) -> None:
    """Show this site's API keys."""
    from noria.services.site.keys import list_keys

    show(list_keys(_home()), as_json, "id", "model", "name", "hint", "created_at")


@group.command("new-key")
def new_key(
    name: Annotated[str, typer.Argument(metavar="LISTING", help="One that this site follows.")],
    key_name: KeyName = "",
    as_json: Json = False,
) -> None:
    """Make an API key that works at this site alone. It is shown this once."""
    from noria.services.site.keys import NewKey, issue_key

    show(issue_key(_home(), NewKey.checked({"model": name, "name": key_name})), as_json)


@group.command("revoke-key")
def revoke_key(number: Annotated[int, typer.Argument(metavar="KEY", help="The key's id.")]) -> None:
    """Stop one of this site's keys from working."""
    from noria.services.site import keys

    keys.revoke_key(_home(), number)
    typer.echo(f"Revoked key {number}.")


def _home() -> "Home":
    from noria_core.settings import load_settings

    return load_settings().paths

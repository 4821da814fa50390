"""`noria capabilities`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli.connection import connect
from noria.cli.options import Json
from noria.cli.output import Search, Yes, confirm, show
from noria_core.errors import Refusal

if TYPE_CHECKING:
    from noria.client import Client

group = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The capability's.")]
_CARD = ("name", "title", "summary", "group", "languages", "state", "scene", "version", "failure")
_CLAIMS = ("model", "licence", "quality", "rules", "limits", "weights", "extra", "row", "advice", "classes")


@group.command("list")
def list_capabilities(
    search: Search = None,
    of_group: Annotated[str | None, typer.Option("--group", metavar="GROUP", help="Such as ocr.")] = None,
    as_json: Json = False,
) -> None:
    """Show every capability, and which are installed."""
    found = connect().capabilities.list(search, group=of_group)
    show(found, as_json, "name", "group", "state", "languages", "title")


@group.command("show")
def show_capability(name: Name, as_json: Json = False) -> None:
    """Show a card: the model, its licence, its languages and its measured quality."""
    from noria_components.capabilities.facts import Quality

    card = connect().capabilities.get(name)
    if not as_json:
        card["quality"] = "; ".join(str(Quality(**one)) for one in card["quality"])
        card["row"] = card["row"] and list(card["row"]["properties"])
    show(card, as_json, *(field for field in (*_CARD, *_CLAIMS) if card[field]))


@group.command()
def install(
    name: Name,
    weights: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Take the weights from this folder.")
    ] = None,
    code: Annotated[
        str | None, typer.Option("--code", metavar="CODE", help="Of its scene and model. By default, NAME.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Make a new version of one that is installed.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write a model folder here, with no server.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Fetch a capability's weights, and publish it. For one that needs your data, make its scene."""
    if out:
        return _write_folder(name, out, weights, as_json)
    from noria.cli.following import follow

    client = connect()
    card = client.capabilities.install(name, weights, code=code, again=again, wait=False)
    if is_new := card["state"] == "installing":
        follow(client, card["training"], lambda status, display: None)
        card = client.capabilities.get(name)
    return _conclude(client, card, is_new, as_json)


@group.command()
def remove(name: Name, yes: Yes = False) -> None:
    """Remove a capability, with its versions, keys and shelf."""
    confirm(f"Remove {name}, with its versions, keys and shelf?", yes)
    connect().capabilities.remove(name)
    typer.echo(f"Removed {name}.")


@group.command()
def faces(
    state: Annotated[str | None, typer.Argument(metavar="[on|off]", help="Without it, show which.")] = None,
) -> None:
    """Enable face capabilities in this workspace, or switch them off, which closes their services."""
    if state not in (None, "on", "off"):
        raise Refusal(f'Faces are switched on or off, not "{state}".')
    enabled = connect().shelves.faces(None if state is None else state == "on")
    typer.echo(f"Face capabilities are {'on' if enabled else 'off'}.")


def _write_folder(name: str, out: Path, weights: Path | None, as_json: bool) -> None:
    from noria_components.capabilities.folder import write_folder
    from noria_components.capabilities.registry import capability_named
    from noria_core.model_folders import CAPABILITY_FILE
    from noria_core.privacy import switch_off_usage_reports

    card = capability_named(name)
    if out.exists() and not (out / CAPABILITY_FILE).exists() and (out.is_file() or any(out.iterdir())):
        raise Refusal(f"{out} exists, and holds no capability that could be replaced. Name a new folder.")
    switch_off_usage_reports()
    try:
        write_folder(card, out, weights, tell=lambda doing, share: typer.echo(doing, err=True))
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror or error}.") from error
    if as_json:
        return show({"name": name, "out": str(out)}, True)
    return typer.echo(f"Wrote {out}. `noria predict` takes it.")


def _conclude(client: "Client", card: dict[str, Any], is_new: bool, as_json: bool) -> None:
    from noria.snippets import snippets_of
    from noria_pipelines.market.interfaces import Interface
    from noria_pipelines.market.records import ListingView

    scene = card["scene"]
    listing = ListingView(**client.market.get(scene)) if card["version"] and not card["advice"] else None
    key = client.models.new_key(scene) if listing and listing.type == "api" and is_new else None
    if as_json:
        show(card | {"endpoint": listing and listing.endpoint, "api_key": key and key["api_key"]}, True)
    elif card["advice"]:
        typer.echo(f"{card['name']} needs your data. {card['advice']}")
        typer.echo(f"Then: noria run DATA --name {scene} --kind {card['kind']}")
    elif listing and key:
        lines = snippets_of(listing, Interface(**client.models.interface(scene)))
        typer.echo(f"Installed {scene}, version {listing.version}. This key is shown only now:\n")
        typer.echo(f"export NORIA_API_KEY={key['api_key']}\n{lines.curl}")
    elif listing:
        typer.echo(f"Version {listing.version} of {scene} is published at {listing.endpoint}")
    else:
        typer.echo(f"It is registered, and not live yet. See `noria gate show {scene}`.")

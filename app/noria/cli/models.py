"""`noria models`: the market's listings and their keys."""

from typing import Annotated

import typer

from noria.cli import options
from noria.cli.connection import connect

group = typer.Typer(help="List and publish models, and manage their keys.", no_args_is_help=True)
Model = Annotated[str, typer.Argument(metavar="NAME", help="The model's name.")]


@group.command("list")
def list_models(as_json: options.Json = False) -> None:
    """Show the models on the market."""
    answer = connect().call("GET", "listings")
    lines = [f"{one['model']}  version {one['version']}  {one['endpoint']}" for one in answer.json()]
    typer.echo(answer.text if as_json else "\n".join(lines) or "No model is published yet.")


@group.command()
def publish(
    name: Model,
    version: Annotated[int | None, typer.Option(metavar="N", help="By default, the champion.")] = None,
    as_json: options.Json = False,
) -> None:
    """Have the gateway answer with a version, whatever the gate said of it. An earlier one rolls back."""
    answer = connect().call("PUT", "listings", name, json={"version": version})
    listing = answer.json()
    typer.echo(answer.text if as_json else f"Version {listing['version']} answers at {listing['endpoint']}")


@group.command("new-key")
def new_key(name: Model, as_json: options.Json = False) -> None:
    """Make an API key for a model. It is shown this once."""
    answer = connect().call("POST", "listings", name, "keys")
    typer.echo(answer.text if as_json else "Key {id}: {api_key}".format(**answer.json()))


@group.command("revoke-key")
def revoke_key(
    name: Model, number: Annotated[int, typer.Argument(metavar="KEY", help="The key's number.")]
) -> None:
    """Stop an API key from working."""
    connect().call("DELETE", "listings", name, "keys", str(number))
    typer.echo(f"Revoked key {number}.")

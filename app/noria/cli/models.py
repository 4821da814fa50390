"""`noria models`: versions, publishing them, and their keys."""

from typing import Annotated, Any

import typer

from noria.cli import models_inspecting, models_migrating
from noria.cli.connection import connect
from noria.cli.exports import export
from noria.cli.options import Json, KeyName
from noria.cli.output import Search, Yes, confirm, show
from noria_core.errors import NoriaError

group = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="NAME", help="The model's name, which is its scene's code.")]
Version = Annotated[int, typer.Argument(metavar="VERSION")]


@group.command("list")
def list_models(search: Search = None, as_json: Json = False) -> None:
    """Show the models, published or not."""
    show(
        connect().models.list(search),
        as_json,
        "code",
        "name",
        "kind",
        "latest_version",
        "state",
        "live_version",
    )


@group.command()
def versions(name: Model, as_json: Json = False) -> None:
    """Show a model's versions."""
    fields = (
        "version",
        "made",
        "scores.metric",
        "score",
        "verdict.promoted",
        "live",
        "data.dataset",
        "created_at",
    )
    found = connect().models.versions(name)
    scored = [
        one | {"score": (scores := one["scores"]) and scores["values"][scores["metric"]]} for one in found
    ]
    show(found if as_json else scored, as_json, *fields)


@group.command("show")
def show_version(name: Model, version: Version, as_json: Json = False) -> None:
    """Show a version's scores, beside the baseline's and the previous version's."""
    fields = (
        "result.test.values",
        "result.baseline.values",
        "comparison",
        "diagnostics.importance",
        "mlflow_url",
    )
    show(connect().models.version(name, version), as_json, "verdict.reason", *fields)


@group.command()
def publish(
    name: Model,
    version: Annotated[int | None, typer.Option(metavar="N", help="By default, the champion.")] = None,
    kind: Annotated[
        str | None, typer.Option("--as", metavar="TYPE", help="api or sdk. By default as before.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Publish a version, whatever the gate said of it."""
    _show_listing(connect().models.publish(name, version, type=kind), as_json)


@group.command()
def verify(name: Model, as_json: Json = False) -> None:
    """Make a real call to a published model."""
    verification = connect().models.verify(name)
    show(verification, as_json, "passed", "version", "milliseconds", "answer")
    if not verification["passed"]:
        raise NoriaError(verification["problem"])


@group.command("roll-back")
def roll_back(name: Model, as_json: Json = False) -> None:
    """Go back to the version that was live before."""
    _show_listing(connect().models.roll_back(name), as_json)


@group.command()
def close(name: Model, as_json: Json = False) -> None:
    """Take a model off the market. Its keys work again when it is published again."""
    _show_listing(connect().models.close(name), as_json)


group.command("import")(models_migrating.import_model)
for _command in (
    models_migrating.optimise,
    models_migrating.cut,
    models_inspecting.inspect,
    models_inspecting.report,
    export,
):
    group.command()(_command)


@group.command()
def delete(name: Model, version: Version, yes: Yes = False) -> None:
    """Delete a version that is not live."""
    confirm(f"Delete version {version} of {name}?", yes)
    connect().models.delete(name, version)
    typer.echo(f"Deleted version {version} of {name}.")


@group.command()
def keys(name: Model, as_json: Json = False) -> None:
    """Show a model's API keys."""
    show(
        connect().models.keys(name),
        as_json,
        "id",
        "name",
        "hint",
        "version",
        "active",
        "created_by",
        "created_at",
    )


@group.command("new-key")
def new_key(
    name: Model,
    key_name: KeyName = "",
    version: Annotated[int | None, typer.Option(metavar="N", help="The only one that it opens.")] = None,
    as_json: Json = False,
) -> None:
    """Make an API key for a model. It is shown this once."""
    show(connect().models.new_key(name, key_name, version=version), as_json)


@group.command("revoke-key")
def revoke_key(
    name: Model, number: Annotated[int, typer.Argument(metavar="KEY", help="The key's id.")]
) -> None:
    """Stop an API key from working."""
    connect().models.revoke_key(name, number)
    typer.echo(f"Revoked key {number}.")


def _show_listing(listing: dict[str, Any], as_json: bool) -> None:
    show(listing, as_json, "model", "state", "version", "type", "endpoint")
